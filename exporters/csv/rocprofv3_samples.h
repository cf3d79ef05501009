/* GPU samples as the rows of rocprofv3's two PC sampling files. */
#ifndef CSV_ROCPROFV3_SAMPLES_H
#define CSV_ROCPROFV3_SAMPLES_H

#include "rocprofv3_rows.h"

/* For DOMAIN_HOST_TRAP and DOMAIN_STOCHASTIC. */
const struct domain_files *rocprofv3_sample_files(enum domain domain);

void rocprofv3_describe_sample(const skopa_catalog *catalog, const skopa_record *record,
                               struct trace_row *row);

#endif
