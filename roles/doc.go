// Package roles is the engine: it takes each task through its chain of roles and lands what passed.
//
//	supervisor → lint → human gate → worker → verify → validator → land
//	    ↑          │                    ↑────────┴─────────┘ fail, with the evidence
//	    └──────────┴── blocked, or attempts spent
//
// Every face opens an Engine and calls its methods: Run, Status, Show, Approve and so on.
//
// A run (run.go) plays rounds (round.go). A round reads the files afresh into a desk (desk.go), sees each
// task there as a job (job.go), and starts each step that may run (eligible.go, capacity.go) as an errand.
//
// cycle.go decides, with no I/O: next names a task's step, and the functions beside it and in answer.go say
// what a step's outcome does to the task's Progress. The steps (gate.go, work.go, supervise.go, merge.go,
// verify.go, land.go) record their outcomes as events, so the runner keeps nothing that a kill could lose,
// and resume.go needs only those events. call.go is the one way to call a role.
//
// A person's decisions (decide.go, take.go) are events too, which is why they work beside a live run.
package roles
