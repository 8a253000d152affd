"""What every other folder leans on: input errors, the kernel decorator and the registry."""
