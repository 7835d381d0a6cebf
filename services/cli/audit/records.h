#pragma once

/* Reads orders and reservations as generated messages, since JSON costs several times as much. A
 * record that is damaged is reported and left out. Every failure is left in `audit->cli`. */

#include "services/cli/audit/audit.h"

struct record_type;
extern const struct record_type order_records, reservation_records;

void records_report_damaged(struct audit *audit, const struct record_type *type, const char *id);

/* Maps each of `ids` to its record, or to NULL if there is none. NULL after a failure. */
GHashTable *records_get(struct audit *audit, struct arena *arena, const struct record_type *type,
                        const GPtrArray *ids);

/* All the records of a type, by falling id. It reads one page ahead. */
typedef struct scan scan;

/* Ends with `arena`. NULL after a failure. */
scan *scan_begin(struct audit *audit, struct arena *arena, const struct record_type *type);

/* Both are NULL at the end. They last until the scan moves on. */
struct record {
    const char *id;
    const void *message;
};

bool scan_next(scan *scan, struct record *record);
