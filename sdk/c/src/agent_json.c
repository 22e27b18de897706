// A recursive JSON parser, whose values live in the call's memory.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_private.h"

enum { MAX_DEPTH = 256, REPLACEMENT = 0xFFFD };

static agent_json *parse_value(const char **at, int depth);

static void skip_blanks(const char **at) {
    *at += strspn(*at, " \t\r\n");
}

static bool take(const char **at, const char *word) {
    size_t length = strlen(word);
    if (strncmp(*at, word, length) != 0) {
        return false;
    }
    *at += length;
    return true;
}

static bool take_mark(const char **at, const char *mark) {
    skip_blanks(at);
    return take(at, mark);
}

static bool take_digits(const char **at) {
    size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

// Takes `\uXXXX`. Returns -1, and takes nothing, if that is not next.
static long take_unit(const char **at) {
    char digits[5] = {0};
    if (strncmp(*at, "\\u", 2) != 0) {
        return -1;
    }
    strncpy(digits, *at + 2, 4);
    if (strspn(digits, "0123456789abcdefABCDEF") != 4) {
        return -1;
    }
    *at += 6;
    return strtol(digits, NULL, 16);
}

// Joins a surrogate pair. Half of one has no form in UTF-8, which is all that the host takes.
static long take_code_point(const char **at) {
    long high = take_unit(at);
    if (high < 0xD800 || high > 0xDFFF) {
        return high;
    }
    const char *after = *at;
    long low = take_unit(&after);
    if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF) {
        return REPLACEMENT;
    }
    *at = after;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static char *put_utf8(char *out, long point) {
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(leads[more] | (point >> (6 * more)));
    while (more-- > 0) {
        *out++ = (char)(0x80 | ((point >> (6 * more)) & 0x3F));
    }
    return out;
}

static long take_escape(const char **at) {
    static const char names[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *name = memchr(names, (*at)[1], sizeof names - 1);
    if (!name) {
        return take_code_point(at);
    }
    *at += 2;
    return meanings[name - names];
}

// `*at` is past the opening quote.
static bool parse_string(const char **at, agent_json *value) {
    const char *end = *at;
    while (*end && *end != '"') {
        end += end[0] == '\\' && end[1] ? 2 : 1;
    }
    // No escape is shorter than what it stands for.
    char *out = agent_alloc((size_t)(end - *at) + 1);
    value->text = out;
    while (*at < end) {
        if ((unsigned char)**at < ' ') {
            return false;
        }
        if (**at != '\\') {
            *out++ = *(*at)++;
            continue;
        }
        long point = take_escape(at);
        if (point < 0) {
            return false;
        }
        out = put_utf8(out, point);
    }
    value->length = (size_t)(out - value->text);
    return take(at, "\"");
}

static bool parse_number(const char **at, agent_json *value) {
    value->number = strtod(*at, NULL);
    take(at, "-");
    if (!take(at, "0") && !take_digits(at)) {
        return false;
    }
    if (take(at, ".") && !take_digits(at)) {
        return false;
    }
    if (!take(at, "e") && !take(at, "E")) {
        return true;
    }
    *at += **at == '+' || **at == '-';
    return take_digits(at);
}

// `*at` is past the opening bracket.
static bool parse_items(const char **at, agent_json *parent, int depth) {
    bool has_keys = parent->type == AGENT_JSON_OBJECT;
    const char *close = has_keys ? "}" : "]";
    if (take_mark(at, close)) {
        return true;
    }
    const agent_json **link = &parent->first;
    do {
        agent_json key = {0};
        if (has_keys && !(take_mark(at, "\"") && parse_string(at, &key) && take_mark(at, ":"))) {
            return false;
        }
        agent_json *item = parse_value(at, depth + 1);
        if (!item) {
            return false;
        }
        item->key = key.text;
        *link = item;
        link = &item->next;
    } while (take_mark(at, ","));
    return take_mark(at, close);
}

static agent_json *parse_value(const char **at, int depth) {
    if (depth > MAX_DEPTH) {
        return NULL;
    }
    skip_blanks(at);
    agent_json *value = agent_alloc(sizeof *value);
    value->start = *at;
    bool is_valid = true;
    if (take(at, "null")) {
        value->type = AGENT_JSON_NULL;
    } else if (take(at, "false")) {
        value->type = AGENT_JSON_FALSE;
    } else if (take(at, "true")) {
        value->type = AGENT_JSON_TRUE;
    } else if (take(at, "\"")) {
        value->type = AGENT_JSON_STRING;
        is_valid = parse_string(at, value);
    } else if (take(at, "[") || take(at, "{")) {
        value->type = *value->start == '[' ? AGENT_JSON_LIST : AGENT_JSON_OBJECT;
        is_valid = parse_items(at, value, depth);
    } else {
        value->type = AGENT_JSON_NUMBER;
        is_valid = parse_number(at, value);
    }
    value->end = *at;
    return is_valid ? value : NULL;
}

const agent_json *agent_json_parse(const char *text) {
    take(&text, "\xEF\xBB\xBF");
    const agent_json *value = parse_value(&text, 0);
    skip_blanks(&text);
    return *text ? NULL : value;
}

const agent_json *agent_json_get(const agent_json *object, const char *key) {
    for (const agent_json *item = object ? object->first : NULL; item; item = item->next) {
        if (item->key && strcmp(item->key, key) == 0) {
            return item;
        }
    }
    return NULL;
}

const char *agent_json_text(const agent_json *object, const char *key) {
    const agent_json *value = agent_json_get(object, key);
    return value && value->text ? value->text : "";
}

const char *agent_json_write(const agent_json *value) {
    return value ? agent_copy(value->start, (size_t)(value->end - value->start)) : "null";
}

const char *agent_json_quote(const char *text) {
    // At worst each byte becomes `\u00XX`.
    char *quoted = agent_alloc(6 * strlen(text) + 3);
    char *out = quoted;
    *out++ = '"';
    for (; *text; text++) {
        if ((unsigned char)*text < ' ') {
            out += sprintf(out, "\\u%04x", *text);
            continue;
        }
        if (*text == '"' || *text == '\\') {
            *out++ = '\\';
        }
        *out++ = *text;
    }
    *out = '"';
    return quoted;
}
