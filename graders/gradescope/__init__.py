"""The autograder zip: building it, running it and rehearsing it."""
