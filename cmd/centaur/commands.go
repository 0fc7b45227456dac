package main

import (
	"slices"

	"github.com/urfave/cli/v2"
)

func commands() []*cli.Command {
	return slices.Concat(
		group("Starting",
			initCommand(),
			versionCommand(),
			migrateCommand(),
			workspaceCommand(),
			completionCommand(),
		),
		group("Working",
			importCommand(),
		),
		group("Deciding"),
		group("Looking"),
		group("Contracts",
			taskCommand(),
		),
		group("Knowledge",
			indexCommand(),
			searchCommand(),
			kgCommand(),
			specCommand(),
			wikiCommand(),
			domainCommand(),
			issueCommand(),
			skillsCommand(),
		),
	)
}

func group(category string, commands ...*cli.Command) []*cli.Command {
	for _, command := range commands {
		command.Category = category
	}
	return commands
}
