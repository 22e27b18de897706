// Package types has WIT's generic types, under the names that the generated bindings use.
package types

// The cases of an option and of a result, as the component model numbers them.
const (
	OptionNone, OptionSome uint8 = 0, 1
	ResultOk, ResultErr    uint8 = 0, 1
)

// Unit stands for a case that carries nothing.
type Unit struct{}

// Tuple2 is a pair.
type Tuple2[A, B any] struct {
	F0 A
	F1 B
}

// Option is a value or nothing.
type Option[T any] struct {
	value *T
}

func None[T any]() Option[T]        { return Option[T]{} }
func Some[T any](value T) Option[T] { return Option[T]{&value} }

// Some is the value, which must be there.
func (o Option[T]) Some() T { return *o.value }

// Get is the value, or else its type's zero, and whether it was there.
func (o Option[T]) Get() (value T, ok bool) {
	if o.value == nil {
		return value, false
	}
	return *o.value, true
}

func (o Option[T]) Tag() uint8 {
	if o.value == nil {
		return OptionNone
	}
	return OptionSome
}

// Result is a value or an error. The one that it is not reads as zero.
type Result[T, E any] struct {
	value  T
	cause  E
	Failed bool
}

func Ok[T, E any](value T) Result[T, E]  { return Result[T, E]{value: value} }
func Err[T, E any](cause E) Result[T, E] { return Result[T, E]{cause: cause, Failed: true} }

func (r Result[T, E]) Ok() T  { return r.value }
func (r Result[T, E]) Err() E { return r.cause }

func (r Result[T, E]) Tag() uint8 {
	if r.Failed {
		return ResultErr
	}
	return ResultOk
}
