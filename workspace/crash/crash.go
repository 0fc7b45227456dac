//go:build !crash

// Package crash marks the instants at which the crash tests kill Centaur.
// Without the build tag "crash" it compiles to nothing.
package crash

// Point stands before and after every write and git step.
func Point() {}
