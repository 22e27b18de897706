// Package runtime has the memory and the handles that the generated bindings need, under the names
// that they use. With it, a plugin depends on no other module.
package runtime

import (
	"runtime"
	"unsafe"
)

const (
	wordBytes         = 8
	collectEveryBytes = 16 << 20
)

var (
	// What the host has been given to write to. Until the bindings have made Go values of these
	// blocks, only integers point at them, which the collector does not follow.
	lent []unsafe.Pointer
	// How much has been lent since Unpin last ran the collector.
	lentBytes uintptr

	// WASI's adapter asks for its stack and its state, 64 KB each, before Go has a heap.
	early     [2 * 64 * 1024 / wordBytes]uint64
	earlyUsed uintptr
	hasHeap   bool
)

func init() { hasHeap = true }

// Allocate gives a block that lasts until pinner lets go. Words suit every alignment in WIT.
func Allocate(pinner *runtime.Pinner, size, _ uintptr) unsafe.Pointer {
	block := newBlock(size)
	pinner.Pin(block)
	return block
}

// Unpin leaves the blocks that the host has written to the collector.
func Unpin() {
	lent = nil
	// They were made with the collector held off, so a loop of reads would outrun it.
	if lentBytes >= collectEveryBytes {
		lentBytes = 0
		runtime.GC()
	}
}

func newBlock(size uintptr) unsafe.Pointer {
	// The spare word holds the bindings' wide reads of a last, narrow field.
	return unsafe.Pointer(&make([]uint64, size/wordBytes+1)[0])
}

//go:wasmexport cabi_realloc
func reallocate(old unsafe.Pointer, oldSize, _, size uintptr) unsafe.Pointer {
	if !hasHeap {
		start := earlyUsed
		earlyUsed += (size + wordBytes - 1) / wordBytes
		return unsafe.Pointer(&early[start:earlyUsed][0])
	}
	// A guest traps if it calls the host from here, as the collector does to read the clocks. It
	// neither starts nor asks for help on a pinned goroutine. The heap's growth is timed even so.
	procPin()
	pauseClock(true)
	block := newBlock(size)
	lent, lentBytes = append(lent, block), lentBytes+size
	pauseClock(false)
	procUnpin()
	copy(unsafe.Slice((*byte)(block), size), unsafe.Slice((*byte)(old), oldSize))
	return block
}

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

//go:wasmimport wasi_snapshot_preview1 adapter_monotonic_clock_set_paused
func pauseClock(paused bool)
