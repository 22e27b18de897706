package runtime

// Handle is the host's number for a resource, or zero once that has been given away or dropped.
type Handle int32

func MakeHandle(number int32) *Handle { return (*Handle)(&number) }

func (h *Handle) Set(number int32) { *h = Handle(number) }

// Use lends the resource. The host traps on a zero.
func (h *Handle) Use() int32 { return int32(*h) }

// Take gives the resource away.
func (h *Handle) Take() int32 {
	defer h.Set(0)
	return h.Use()
}

// TakeOrNil is Take, for a caller that expects a zero at times.
func (h *Handle) TakeOrNil() int32 { return h.Take() }
