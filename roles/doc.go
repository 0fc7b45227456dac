// Package roles is the engine: it takes each task through its chain of roles and lands what passed.
//
//	supervisor → lint → human gate → worker → verify → validator → land
//	    ↑          │                    ↑────────┴─────────┘ fail, with the evidence
//	    └──────────┴── blocked, or attempts spent
//
// cycle.go decides, with no I/O: next names a task's step, and the functions beside it say what a
// step's outcome does to the task's Progress. dispatch.go reads the files afresh, and starts each
// step that may run. The steps (gate, work, supervise, verify, land) record their outcomes as events,
// so the runner keeps nothing that a kill could lose. call.go is the one way to call a role.
//
// Every face opens an Engine and calls its methods: Run, Status, Show, Approve and so on.
package roles
