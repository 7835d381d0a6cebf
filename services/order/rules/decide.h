#pragma once

/* (order, command, now) -> the order afterwards, with its events and journal entries; or a refusal;
 * or what must be found out first. */

#include "services/order/rules/order.h"

enum command_kind {
    COMMAND_SUBMIT,
    COMMAND_PAY,
    COMMAND_EXTEND,
    COMMAND_CONFIRM,
    COMMAND_CANCEL,
    COMMAND_AMEND,
    COMMAND_SHIP,
    COMMAND_RETURN,
    /* Closes an id that has no row, and judges the holds of `findings.progress`. */
    COMMAND_FENCE,
    /* Asks for nothing but the expiry that every command begins with. */
    COMMAND_EXPIRE,
};

/* Units that a request ships or returns. */
struct part {
    const char *sku;
    int64_t quantity;
    /* Empty for the default. */
    const char *warehouse;
    int64_t damaged;
};

struct parts {
    struct part *items;
    size_t count;
};

/* What a command cannot be decided without. The flow finds it out, and asks again. */
enum need {
    NEED_NOTHING,
    /* Have stock carry out the journal and `refused_holds`, and report its progress. */
    NEED_SETTLE,
    /* Lock `wanted`. */
    NEED_LOCK,
    /* Ask the hook about `preview`. */
    NEED_HOOK,
    /* See that `places` exist. */
    NEED_PLACES,
};

enum growth {
    GROWTH_NOT_ASKED,
    GROWTH_LOCKED,
    /* Its hold has ended, and can never be locked again. */
    GROWTH_ENDED,
};

/* The answers to a command's needs so far. */
struct findings {
    /* NULL until stock has been asked. */
    const struct progress *progress;
    enum growth growth;
    struct allocations allocations;
    /* The version of the preview that the hook has approved, or 0. */
    int64_t approved_version;
    /* Why the hook has refused; or why stock cannot give a revival its goods. Otherwise NULL. */
    const char *obstacle;
    struct shortages shortages;
    bool are_places_known;
};

/* The texts that its kind uses are never NULL. */
struct command {
    enum command_kind kind;
    const char *order_id;
    /* A payment's id, or a change's. Cancel and Ship may have an empty one. */
    const char *id;
    /* Of the request, for an Amend, a Return, or a Ship that has an id. */
    struct bytes fingerprint;
    const char *reason, *tracking;
    /* A new expiry; or when goods left or came back, with 0 for now. */
    int64_t time_ms;
    /* Set by the ledger: how far the clock that dates counts is ahead of ours. */
    int64_t stock_clock_offset_ms;
    /* For Submit. */
    const struct content *content;
    int64_t pay_window_ms;
    /* For Amend. */
    struct lines add, remove;
    int64_t if_version;
    /* For Ship and Return. */
    struct parts parts;
    /* For Pay. */
    bool revives;

    /* Who asks for it, or NULL. */
    const char *actor;
    bool has_hook;
    /* It was lost and is sent again, so its order must not expire first. */
    bool is_recovery;
    struct findings findings;
};

/* What History tells of a change, beyond its `struct order_version`. */
struct detail {
    struct lines added, removed;
    struct parts goods;
    const char *reason;
};

/* One new version of an order. */
struct event {
    enum event_kind kind;
    struct order order;
    /* NULL if the order's row tells all. */
    const struct detail *detail;
};

/* All that came of a command. Even one that is refused, or has a need, may have changed the row. */
struct decision {
    struct order order;
    bool must_write;
    /* The expiry if that was due, and then the command's own change if it made one. */
    struct event events[2];
    size_t event_count;
    /* To be stored. */
    struct journal_entry entries[2];
    size_t entry_count;
    /* Stock has something to do now, so the worker must be reminded. */
    bool needs_reminder;
    /* Those of the progress's holds that the order will never take. */
    struct names refused_holds;

    /* OK if the caller is to get the order, or if there is a need. */
    struct status refusal;
    struct shortages shortages;

    enum need need;
    /* The name is empty for a Submit's hold. */
    struct {
        const char *hold, *customer_id;
        struct lines lines;
        struct names warehouses;
    } wanted;
    const struct order *preview;
    /* Each has an empty SKU if only its warehouse must exist. */
    struct parts places;

    /* For the rules themselves. */
    struct arena *arena;
    const struct command *command;
    int64_t now_ms;
};

/* Changes nothing that it is given. The result borrows from that, and from `arena`. */
struct decision order_decide(struct arena *arena, const struct order *order,
                             const struct command *command, int64_t now_ms);
