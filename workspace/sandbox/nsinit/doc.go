// Package nsinit is the first process in a step's Linux namespaces. It sets up the mounts, starts the step's
// program without privileges, and reaps its descendants. When it exits, the kernel ends all that is left.
//
// Any program that imports this package becomes that process when it is started under the name [Name].
// That happens during package initialisation, and the package imports little, so that the rest of
// the program's start-up is never paid for.
package nsinit
