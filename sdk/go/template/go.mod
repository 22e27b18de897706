module plugin/{{name}}

go 1.26

require agent v0.0.0

replace agent => ./.agent-sdk
