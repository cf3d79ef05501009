# What version 1 promised, tried against today's skopa. What lies in v1/ is never edited.
