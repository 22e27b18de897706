// One blocking request through `wasi:http`.

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent_private.h"

// WASI takes at most this much in one blocking write.
enum { WRITE_BYTES = 4096, READ_BYTES = 65536 };

static agent_result failure(wasi_http_types_error_code_t *code) {
    static const char refused[] = "refused: ";
    guest_option_string_t *detail = &code->val.internal_error;
    agent_result result = agent_fail("the request failed: wasi:http error %d", code->tag);
    if (code->tag == WASI_HTTP_TYPES_ERROR_CODE_INTERNAL_ERROR && detail->is_some) {
        const char *text = agent_copy(detail->val.ptr, detail->val.len);
        bool is_refusal = strncmp(text, refused, strlen(refused)) == 0;
        result = agent_fail("%s", is_refusal ? text + strlen(refused) : text);
        result.error = is_refusal ? AGENT_REFUSED : AGENT_FAILED;
    } else if (code->tag == WASI_HTTP_TYPES_ERROR_CODE_HTTP_REQUEST_BODY_SIZE ||
               code->tag == WASI_HTTP_TYPES_ERROR_CODE_HTTP_RESPONSE_BODY_SIZE) {
        result = agent_fail("the body is too large");
        result.error = AGENT_TOO_LARGE;
    }
    wasi_http_types_error_code_free(code);
    return result;
}

// WASI hands out each part of an exchange once, and each is asked for once.
static void require(bool is_given) {
    if (!is_given) {
        agent_abort("the host lost the request");
    }
}

static bool append(wasi_http_types_own_fields_t fields, const char *name, const char *value) {
    guest_string_t key = agent_lend(name);
    wasi_http_types_field_value_t bytes = {(uint8_t *)value, strlen(value)};
    wasi_http_types_header_error_t error;
    return wasi_http_types_method_fields_append(wasi_http_types_borrow_fields(fields), &key, &bytes,
                                                &error);
}

static agent_result fill_headers(wasi_http_types_own_fields_t fields, agent_request request) {
    bool has_length = false;
    for (const char *const *pair = request.headers; pair && pair[0]; pair += 2) {
        if (!pair[1] || !append(fields, pair[0], pair[1])) {
            return agent_fail("the header \"%s\" is not valid, or cannot be set", pair[0]);
        }
        has_length |= strcasecmp(pair[0], "content-length") == 0;
    }
    if (request.body_length && !has_length) {
        append(fields, "content-length", agent_format("%zu", request.body_length));
    }
    return AGENT_DONE;
}

static agent_result address(wasi_http_types_borrow_outgoing_request_t outgoing,
                            agent_request request) {
    bool is_secure = strncasecmp(request.url, "https://", strlen("https://")) == 0;
    if (!is_secure && strncasecmp(request.url, "http://", strlen("http://")) != 0) {
        return agent_fail("%s: a URL must start with http:// or https://", request.url);
    }
    const char *rest = strstr(request.url, "//") + 2;
    guest_string_t authority = {(uint8_t *)rest, strcspn(rest, "/?#")};
    rest += authority.len;
    rest += *rest == '/';
    guest_string_t path = agent_lend(agent_format("/%.*s", (int)strcspn(rest, "#"), rest));
    wasi_http_types_scheme_t scheme = {
        .tag = is_secure ? WASI_HTTP_TYPES_SCHEME_HTTPS : WASI_HTTP_TYPES_SCHEME_HTTP,
    };
    wasi_http_types_method_t method = {
        .tag = WASI_HTTP_TYPES_METHOD_OTHER,
        .val.other = agent_lend(request.method ? request.method : "GET"),
    };
    if (!wasi_http_types_method_outgoing_request_set_method(outgoing, &method)) {
        return agent_fail("\"%s\" is not a method", request.method);
    }
    bool is_valid = wasi_http_types_method_outgoing_request_set_scheme(outgoing, &scheme) &&
                    wasi_http_types_method_outgoing_request_set_authority(outgoing, &authority) &&
                    wasi_http_types_method_outgoing_request_set_path_with_query(outgoing, &path);
    return is_valid ? AGENT_DONE : agent_fail("%s is not a valid URL", request.url);
}

// A write fails when the request was refused or answered early, and the response says which.
static void write_body(wasi_http_types_own_outgoing_body_t body, const uint8_t *bytes,
                       size_t left) {
    wasi_io_streams_own_output_stream_t stream;
    require(wasi_http_types_method_outgoing_body_write(wasi_http_types_borrow_outgoing_body(body),
                                                       &stream));
    while (left) {
        guest_list_u8_t chunk = {(uint8_t *)bytes, left < WRITE_BYTES ? left : WRITE_BYTES};
        wasi_io_streams_stream_error_t error;
        if (!wasi_io_streams_method_output_stream_blocking_write_and_flush(
                wasi_io_streams_borrow_output_stream(stream), &chunk, &error)) {
            if (error.tag == WASI_IO_STREAMS_STREAM_ERROR_LAST_OPERATION_FAILED) {
                wasi_io_error_error_drop_own(error.val.last_operation_failed);
            }
            break;
        }
        bytes += chunk.len;
        left -= chunk.len;
    }
    wasi_io_streams_output_stream_drop_own(stream);
    wasi_http_types_error_code_t code;
    if (!wasi_http_types_static_outgoing_body_finish(body, NULL, &code)) {
        wasi_http_types_error_code_free(&code);
    }
}

static const char **read_headers(wasi_http_types_borrow_incoming_response_t incoming) {
    wasi_http_types_own_fields_t fields =
        wasi_http_types_method_incoming_response_headers(incoming);
    wasi_http_types_list_tuple2_field_name_field_value_t pairs;
    wasi_http_types_method_fields_entries(wasi_http_types_borrow_fields(fields), &pairs);
    wasi_http_types_fields_drop_own(fields);
    const char **headers = (const char **)agent_alloc((2 * pairs.len + 1) * sizeof *headers);
    for (size_t index = 0; index < pairs.len; index++) {
        headers[2 * index] = agent_adopt_text(&pairs.ptr[index].f0);
        headers[2 * index + 1] = agent_adopt(pairs.ptr[index].f1.ptr, pairs.ptr[index].f1.len);
    }
    if (pairs.len) {
        free(pairs.ptr);
    }
    return headers;
}

static agent_result broke_off(wasi_io_error_own_error_t error) {
    wasi_http_types_error_code_t code;
    bool is_known = wasi_http_types_http_error_code(wasi_io_error_borrow_error(error), &code);
    wasi_io_error_error_drop_own(error);
    return is_known ? failure(&code) : agent_fail("the response broke off");
}

static agent_result read_all(wasi_io_streams_borrow_input_stream_t stream) {
    uint8_t *bytes = NULL;
    size_t length = 0;
    guest_list_u8_t chunk;
    wasi_io_streams_stream_error_t error;
    while (wasi_io_streams_method_input_stream_blocking_read(stream, READ_BYTES, &chunk, &error)) {
        if (chunk.len) {
            bytes = agent_resize(bytes, length + chunk.len);
            memcpy(bytes + length, chunk.ptr, chunk.len);
            length += chunk.len;
            free(chunk.ptr);
        }
    }
    agent_result whole = {.text = agent_adopt(bytes, length), .length = length};
    bool is_whole = error.tag == WASI_IO_STREAMS_STREAM_ERROR_CLOSED;
    return is_whole ? whole : broke_off(error.val.last_operation_failed);
}

static agent_result read_response(wasi_http_types_own_incoming_response_t owned,
                                  agent_response *response) {
    wasi_http_types_borrow_incoming_response_t incoming =
        wasi_http_types_borrow_incoming_response(owned);
    response->status = wasi_http_types_method_incoming_response_status(incoming);
    response->headers = read_headers(incoming);
    wasi_http_types_own_incoming_body_t body;
    require(wasi_http_types_method_incoming_response_consume(incoming, &body));
    wasi_io_streams_own_input_stream_t stream;
    require(wasi_http_types_method_incoming_body_stream(wasi_http_types_borrow_incoming_body(body),
                                                        &stream));
    agent_result result = read_all(wasi_io_streams_borrow_input_stream(stream));
    wasi_io_streams_input_stream_drop_own(stream);
    wasi_http_types_incoming_body_drop_own(body);
    wasi_http_types_incoming_response_drop_own(owned);
    return result;
}

static agent_result receive(wasi_http_types_own_future_incoming_response_t owned,
                            agent_response *response) {
    wasi_http_types_borrow_future_incoming_response_t future =
        wasi_http_types_borrow_future_incoming_response(owned);
    wasi_io_poll_own_pollable_t ready =
        wasi_http_types_method_future_incoming_response_subscribe(future);
    wasi_io_poll_method_pollable_block(wasi_io_poll_borrow_pollable(ready));
    wasi_io_poll_pollable_drop_own(ready);
    wasi_http_types_result_result_own_incoming_response_error_code_void_t got;
    require(wasi_http_types_method_future_incoming_response_get(future, &got) && !got.is_err);
    wasi_http_types_future_incoming_response_drop_own(owned);
    if (got.val.ok.is_err) {
        return failure(&got.val.ok.val.err);
    }
    return read_response(got.val.ok.val.ok, response);
}

agent_result agent_http(agent_request request, agent_response *response) {
    wasi_http_types_own_fields_t fields = wasi_http_types_constructor_fields();
    agent_result prepared = fill_headers(fields, request);
    wasi_http_types_own_outgoing_request_t owned =
        wasi_http_types_constructor_outgoing_request(fields);
    wasi_http_types_borrow_outgoing_request_t outgoing =
        wasi_http_types_borrow_outgoing_request(owned);
    prepared = prepared.error ? prepared : address(outgoing, request);
    if (prepared.error) {
        wasi_http_types_outgoing_request_drop_own(owned);
        return prepared;
    }
    wasi_http_types_own_outgoing_body_t body;
    require(wasi_http_types_method_outgoing_request_body(outgoing, &body));
    wasi_http_types_own_future_incoming_response_t future;
    wasi_http_types_error_code_t code;
    if (!wasi_http_outgoing_handler_handle(owned, NULL, &future, &code)) {
        wasi_http_types_outgoing_body_drop_own(body);
        return failure(&code);
    }
    write_body(body, request.body, request.body_length);
    return receive(future, response);
}
