// What the console reads of the HTTP API. `openapi.json` has the whole.

type Level = "info" | "warning" | "error";
type StopReason = "end_turn" | "max_turns" | "max_tokens" | "refusal" | "cancelled" | "error";

type Picture = { type: "image"; media_type: string; data: string };
type Part =
  { type: "text"; text: string } | Picture | { type: "context"; source: string; text: string };
type Block =
  | { type: "text" | "reasoning"; text: string }
  | { type: "tool_call"; id: string; name: string; input: unknown };
type ToolResult = { call_id: string; content: Part[]; is_error: boolean; diff?: string };
type Message =
  | { role: "user"; content: Part[] }
  | { role: "assistant"; content: Block[] }
  | ({ role: "tool" } & ToolResult);

type SourceFile = { path: string; text: string | null };
type Preview =
  | { kind: "command" | "diff" | "arguments"; content: string }
  | { kind: "plugin"; content: { description: string; files: SourceFile[] } };
type Approval = {
  kind: "approval";
  call_id: string;
  subagent?: string;
  tool: string;
  subject: string;
  reason: string;
  preview: Preview | null;
  choices?: string[];
  rules: string[];
};
type Choices = {
  options: { label: string; detail: string }[];
  current: number | null;
  or_text: boolean;
  several: boolean;
};
type Inquiry = {
  kind: "inquiry";
  asker: "agent" | "model" | "plan" | { plugin: string } | { server: string };
  text: string;
  expected: "yes" | "text" | "secret" | { choice: Choices };
};
type Question = Approval | Inquiry;
type OpenQuestion = { id: number; question: Question };
type Answer =
  | { kind: "yes" | "always" }
  | { kind: "no"; reason: string | null }
  | { kind: "choice"; index: number }
  | { kind: "choices"; indices: number[] }
  | { kind: "text"; text: string };

type Command = { name: string; description: string };
type Status = { model: string | null; mode: string; commands: Command[]; folder: string };
type ContextUse = { used: number; size: number };

type AgentEvent =
  | { type: "session"; session_id: string }
  | ({ type: "status" } & Status)
  | { type: "title"; title: string }
  | { type: "turn_started" | "interjection" | "added"; content: Part[] }
  | { type: "dequeued"; id: number; sent: boolean }
  | ({ type: "window" } & ContextUse)
  | { type: "text_delta" | "reasoning_delta" | "draft"; text: string }
  | { type: "retry"; error: string }
  | { type: "reply"; content: Block[] }
  | { type: "tool_started"; call_id: string; name: string; input: unknown }
  | { type: "tool_rewritten"; call_id: string; input: unknown; plugins: string[] }
  | { type: "tool_progress"; call_id: string; text: string }
  | ({ type: "tool_finished" } & ToolResult)
  | { type: "subagent_started"; id: number; call_id: string | null; name: string }
  | { type: "subagent_event"; id: number; event: AgentEvent }
  | { type: "subagent_ended"; id: number }
  | ({ type: "question" } & OpenQuestion)
  | { type: "question_closed"; id: number }
  | { type: "notice"; level: Level; text: string }
  | { type: "compaction_started" }
  | { type: "compaction_ended"; tokens_before: number; tokens_after: number | null }
  | { type: "progress"; text: string }
  | { type: "command_ended"; text: string; is_error: boolean }
  | { type: "result"; text: string; session_id: string; stop_reason: StopReason };

type Summary = { id: string; title: string; updated: string; running: boolean };
type Snapshot = Summary & {
  status: Status | null;
  window: ContextUse | null;
  question: OpenQuestion | null;
  replay: { messages: number; after: number };
};

type PluginSummary = {
  name: string;
  version: string | null;
  description: string;
  origin: string;
  state: string;
  running: boolean;
  effects: string[];
  adds: Record<string, string[]>;
};
