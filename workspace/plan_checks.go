package workspace

// AskPlanChecks asks about checks of landed items that fail on the branch as it is now. The question's Checks are
// those commands, its Items the items concerned, its Rescues the tasks to reopen for a repair, and
// its one Path the file in which the first check is written.
const AskPlanChecks QuestionKind = "plan_checks"
