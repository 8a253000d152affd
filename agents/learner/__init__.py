"""The learner: an agent that knows no world, and learns to score commands by imitating a teacher."""
