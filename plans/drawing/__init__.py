"""Drawing up the plan from the stored tastes, the people of the study and the prices."""
