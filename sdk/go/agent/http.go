// A blocking client, over wasi:http, for the hosts that the manifest's "http" names.

package agent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"agent/internal/abi/runtime"
	"agent/internal/abi/types"
	handler "agent/internal/wit/wasi_http_outgoing_handler"
	wasi "agent/internal/wit/wasi_http_types"
	streams "agent/internal/wit/wasi_io_streams"
)

const (
	writeBytes = 4096 // The most that WASI takes in one blocking write.
	readBytes  = 64 * 1024
)

// Request is an HTTP request. The host follows redirects, and adds the manifest's secrets, which
// the plugin never sees.
type Request struct {
	// Method is GET if empty.
	Method string
	URL    string
	Header map[string]string
	Body   []byte
}

// Response is a server's answer.
type Response struct {
	Status int
	// Header has its names in lower case.
	Header map[string]string
	Body   []byte
}

// Err makes a status outside 200 to 299 an error, with the server's own message.
func (r Response) Err() error {
	if r.Status/100 == 2 {
		return nil
	}
	return fmt.Errorf("the server answered %d: %.500s", r.Status, bytes.TrimSpace(r.Body))
}

// Send waits for the whole response. A status such as 404 is no error here.
func (r Request) Send() (Response, error) {
	hostTurn.Lock()
	defer hostTurn.Unlock()
	defer runtime.Unpin()
	request, err := r.head()
	if err != nil {
		return Response{}, fmt.Errorf("%s: %w", r.URL, err)
	}
	body := request.Body().Ok()
	defer body.Drop()
	sent := handler.Handle(request, types.None[*wasi.RequestOptions]())
	if sent.Failed {
		return Response{}, httpError(sent.Err())
	}
	future := sent.Ok()
	defer future.Drop()
	writeBody(body, r.Body)
	arrival := future.Subscribe()
	arrival.Block()
	arrival.Drop()
	answered := future.Get().Some().Ok()
	if answered.Failed {
		return Response{}, httpError(answered.Err())
	}
	return readResponse(answered.Ok())
}

func (r Request) head() (*wasi.OutgoingRequest, error) {
	schemes := map[string]wasi.Scheme{
		"http":  wasi.MakeSchemeHttp(),
		"https": wasi.MakeSchemeHttps(),
	}
	target, err := url.Parse(valid(r.URL))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	scheme, ok := schemes[target.Scheme]
	if !ok {
		return nil, errors.New("a URL must start with http:// or https://")
	}
	fields, err := r.fields()
	if err != nil {
		return nil, err
	}
	request := wasi.MakeOutgoingRequest(fields)
	method := wasi.MakeMethodOther(strings.ToUpper(cmp.Or(valid(r.Method), "GET")))
	if request.SetMethod(method).Failed ||
		request.SetScheme(types.Some(scheme)).Failed ||
		request.SetAuthority(types.Some(valid(target.Host))).Failed ||
		request.SetPathWithQuery(types.Some(target.RequestURI())).Failed {
		request.Drop()
		return nil, errors.New("the method or the URL is not valid")
	}
	return request, nil
}

func (r Request) fields() (*wasi.Fields, error) {
	fields := wasi.MakeFields()
	for name, value := range r.Header {
		if strings.EqualFold(name, "content-length") {
			continue
		}
		if fields.Append(valid(name), []byte(value)).Failed {
			fields.Drop()
			return nil, fmt.Errorf("the header %q is not valid, or cannot be set", name)
		}
	}
	if len(r.Body) > 0 {
		fields.Append("content-length", []byte(strconv.Itoa(len(r.Body))))
	}
	return fields, nil
}

// writeBody fails when the request was refused or answered early, and the response says which.
func writeBody(body *wasi.OutgoingBody, content []byte) {
	stream := body.Write().Ok()
	for chunk := range slices.Chunk(content, writeBytes) {
		if stream.BlockingWriteAndFlush(chunk).Failed {
			break
		}
	}
	stream.Drop()
	wasi.OutgoingBodyFinish(body, types.None[*wasi.Fields]())
}

func readResponse(incoming *wasi.IncomingResponse) (Response, error) {
	defer incoming.Drop()
	response := Response{Status: int(incoming.Status()), Header: readHeader(incoming.Headers())}
	body := incoming.Consume().Ok()
	defer body.Drop()
	stream := body.Stream().Ok()
	defer stream.Drop()
	for {
		read := stream.BlockingRead(readBytes)
		if read.Failed {
			return response, streamError(read.Err())
		}
		response.Body = append(response.Body, read.Ok()...)
		runtime.Unpin()
	}
}

func readHeader(fields *wasi.Fields) map[string]string {
	defer fields.Drop()
	header := map[string]string{}
	for _, field := range fields.Entries() {
		name, value := strings.ToLower(field.F0), string(field.F1)
		if earlier, ok := header[name]; ok {
			value = earlier + ", " + value
		}
		header[name] = value
	}
	return header
}

// streamError is nil at the body's proper end.
func streamError(end streams.StreamError) error {
	if end.Tag() == streams.StreamErrorClosed {
		return nil
	}
	cause := end.LastOperationFailed()
	defer cause.Drop()
	if code, ok := wasi.HttpErrorCode(cause).Get(); ok {
		return httpError(code)
	}
	return fmt.Errorf("the response broke off: %s", cause.ToDebugString())
}

// httpError reads the one code in which the host gives its reasons.
func httpError(code wasi.ErrorCode) error {
	if code.Tag() != wasi.ErrorCodeInternalError {
		return fmt.Errorf("the request failed with wasi:http's error code %d", code.Tag())
	}
	text, _ := code.InternalError().Get()
	if why, ok := strings.CutPrefix(text, "refused: "); ok {
		return fmt.Errorf("%w: %s", ErrRefused, why)
	}
	return errors.New(cmp.Or(text, "the request failed"))
}
