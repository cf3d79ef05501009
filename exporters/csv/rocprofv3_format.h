/* CSV as rocprofv3 spells it: all text in quotes, reals to a fixed precision, and LF after a row.
 */
#ifndef CSV_ROCPROFV3_FORMAT_H
#define CSV_ROCPROFV3_FORMAT_H

#include "table/table.h"

struct table_renderer rocprofv3_renderer_make(skopa_buffer *out);

#endif
