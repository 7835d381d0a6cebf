#pragma once

/* Messages that commit with the change that they announce. A relay publishes them later. */

#include "lib/db/bulk.h"
#include "lib/mq/mq.h"

/* For a schema's first migration. */
#define OUTBOX_TABLE                                                                               \
    "CREATE TABLE IF NOT EXISTS outbox ("                                                          \
    " id BIGINT AUTO_INCREMENT PRIMARY KEY,"                                                       \
    " exchange VARBINARY(255) NOT NULL,"                                                           \
    " routing_key VARBINARY(255) NOT NULL,"                                                        \
    " is_mandatory BOOL NOT NULL,"                                                                 \
    " expiration_ms BIGINT NOT NULL,"                                                              \
    " created_at_ms BIGINT NOT NULL,"                                                              \
    " leased_until_ms BIGINT NOT NULL DEFAULT 0,"                                                  \
    " body MEDIUMBLOB NOT NULL,"                                                                   \
    " KEY by_lease (leased_until_ms)"                                                              \
    ") ENGINE=InnoDB"
/* For its second. */
#define OUTBOX_REFUSALS                                                                            \
    "ALTER TABLE outbox ADD COLUMN IF NOT EXISTS refusals INT NOT NULL DEFAULT 0"

/* The messages of one transaction. */
struct outbox {
    struct db_bulk rows;
    int64_t now_ms;
};

struct outbox outbox_begin(db *db, int64_t now_ms);
/* What `message` points to must last until the write. */
void outbox_add(struct outbox *outbox, const struct mq_message *message);
bool outbox_write(struct outbox *outbox);

/* How many entries wait, counted up to 10,000, and how long the oldest has. */
bool outbox_measure(db *db, int64_t *depth, int64_t *age_ms);
