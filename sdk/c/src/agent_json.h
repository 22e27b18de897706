// Reads JSON, and quotes text for writing it. Every function that takes a value also takes NULL,
// so that look-ups chain.

#ifndef AGENT_JSON_H
#define AGENT_JSON_H

#include <stddef.h>

typedef enum {
    AGENT_JSON_NULL,
    AGENT_JSON_FALSE,
    AGENT_JSON_TRUE,
    AGENT_JSON_NUMBER,
    AGENT_JSON_STRING,
    AGENT_JSON_LIST,
    AGENT_JSON_OBJECT,
} agent_json_type;

typedef struct agent_json {
    agent_json_type type;
    double number;
    // A string's text, which can hold NULs, and its length in bytes.
    const char *text;
    size_t length;
    // The items of a list or object: `for (item = list->first; item; item = item->next)`.
    const struct agent_json *first, *next;
    // For an item of an object.
    const char *key;
    // Where it is in the parsed text.
    const char *start, *end;
} agent_json;

// NULL if the text is not JSON, or nests more than 256 deep. The text must outlast the value.
const agent_json *agent_json_parse(const char *text);

// NULL if there is no such key.
const agent_json *agent_json_get(const agent_json *object, const char *key);

// The text at `key`, or "" if there is none.
const char *agent_json_text(const agent_json *object, const char *key);

// The value as JSON.
const char *agent_json_write(const agent_json *value);

// The text as a JSON string, with its quotes.
const char *agent_json_quote(const char *text);

#endif
