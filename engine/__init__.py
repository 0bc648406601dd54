"""The tick: actions, sensors, triggers, rules, receivers and the trace."""
