// Memory that lasts for one call from the host, and text that is formatted into it.

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_private.h"

typedef struct block {
    struct block *older;
    max_align_t bytes[];
} block;

static block *newest;

void agent_abort(const char *message) {
    (void)fprintf(stderr, "%s\n", message);
    abort();
}

void *agent_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        agent_abort("out of memory; raise `limits.memoryMb` in the manifest");
    }
    return resized;
}

void *agent_alloc(size_t size) {
    if (size > SIZE_MAX - sizeof(block)) {
        agent_abort("`agent_alloc` was asked for more memory than there can be");
    }
    block *fresh = agent_resize(NULL, sizeof(block) + size);
    fresh->older = newest;
    newest = fresh;
    return memset(fresh->bytes, 0, size);
}

void agent_end_call(void) {
    while (newest) {
        block *older = newest->older;
        free(newest);
        newest = older;
    }
}

char *agent_copy(const void *bytes, size_t length) {
    char *copy = agent_alloc(length + 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

char *agent_adopt(uint8_t *bytes, size_t length) {
    char *copy = agent_copy(bytes, length);
    // The host allocates nothing for an empty list.
    if (length) {
        free(bytes);
    }
    return copy;
}

char *agent_adopt_text(guest_string_t *text) {
    return agent_adopt(text->ptr, text->len);
}

guest_string_t agent_lend(const char *text) {
    return (guest_string_t){(uint8_t *)text, strlen(text)};
}

static agent_result formatted(agent_error error, const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0) {
        static const char message[] = "a text could not be formatted";
        return (agent_result){.error = AGENT_FAILED, .text = message, .length = strlen(message)};
    }
    char *text = agent_alloc((size_t)length + 1);
    (void)vsnprintf(text, (size_t)length + 1, format, values);
    return (agent_result){.error = error, .text = text, .length = (size_t)length};
}

agent_result agent_ok(const char *format, ...) {
    va_list values;
    va_start(values, format);
    agent_result result = formatted(AGENT_OK, format, values);
    va_end(values);
    return result;
}

agent_result agent_fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    agent_result result = formatted(AGENT_FAILED, format, values);
    va_end(values);
    return result;
}

const char *agent_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    agent_result result = formatted(AGENT_OK, format, values);
    va_end(values);
    return result.text;
}

void agent_log(const char *format, ...) {
    va_list values;
    va_start(values, format);
    guest_string_t line = agent_lend(formatted(AGENT_OK, format, values).text);
    va_end(values);
    agent_plugin_log_write(&line);
}
