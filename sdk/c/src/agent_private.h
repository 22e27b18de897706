// What the SDK's own files share.

#ifndef AGENT_PRIVATE_H
#define AGENT_PRIVATE_H

#include "agent.h"
#include "guest.h"

// Ends the call, and the instance, with a message.
_Noreturn void agent_abort(const char *message);

// Like `realloc`, but it ends the call with a message when memory runs out.
void *agent_resize(void *memory, size_t size);
// Frees all that `agent_alloc` has given.
void agent_end_call(void);

// A copy in the call's memory, with a NUL after it.
char *agent_copy(const void *bytes, size_t length);
// Like `agent_copy`, but it frees the original, which the host allocated.
char *agent_adopt(uint8_t *bytes, size_t length);
char *agent_adopt_text(guest_string_t *text);

// For passing to an import, which only borrows it.
guest_string_t agent_lend(const char *text);

#endif
