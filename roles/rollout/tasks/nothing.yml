# Stands for a step that the caller lacks. A plan must be able to read every include, or it doubts all that follows.
[]
