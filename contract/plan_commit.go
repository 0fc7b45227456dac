package contract

// PlanSubject is the subject of the commit in which Centaur keeps its changes to the plan and the notes,
// before it is fitted to the repository's style.
const PlanSubject = "Update the plan"

// updatesTrailer marks that commit, and names the plan. The last release wrote only the subject.
const updatesTrailer = "Centaur-Updates"

// PlanCommitGreps are the arguments with which git log finds those commits.
var PlanCommitGreps = []string{"--basic-regexp", "--grep=^" + updatesTrailer + ": ", "--grep=^" + PlanSubject + "$"}

// PlanMessage returns the message of a plan's commit.
func PlanMessage(subject, plan string) string {
	return subject + "\n\nThe plan is finished. Its marks are kept apart from the work, so that\neach task's commit reverts cleanly.\n\n" + updatesTrailer + ": " + plan + "\n"
}
