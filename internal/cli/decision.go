package cli

// decided reports a person's decision.
func (a *app) decided(action, ref, message string) error {
	if a.json {
		return printJSON(a.stdout, map[string]string{"kind": "decision", "action": action, "ref": ref, "message": message})
	}
	a.say("%s", message)
	return nil
}

// wouldDecide is [app.decided] for a dry run.
func (a *app) wouldDecide(action, ref, message string) error {
	message += "\n\nDry run: nothing written."
	if a.json {
		return printJSON(a.stdout, map[string]any{"kind": "decision", "action": action, "ref": ref, "message": message, "dry_run": true})
	}
	a.say("%s", message)
	return nil
}
