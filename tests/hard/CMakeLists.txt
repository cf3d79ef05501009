skopa_add_workload(crowd crowd.c)
