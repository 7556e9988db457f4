"""Wrong answers that match no named mistake: rare faults, constants and barred calls."""
