#include "proto/contract/journal_codec.h"

#include "lib/codec/decode.h"
#include "proto/contract/fields.h"

Ls__JournalEntry *journal_entry_to_wire(struct arena *arena, const struct journal_entry *entry)
{
    Ls__JournalEntry *message = message_new(arena, &ls__journal_entry__descriptor);
    message->number = entry->number;
    message->joined_hold = entry->joined_hold;
    message->rest = (Ls__Verdict)entry->rest;
    message->happened_at_ms = entry->happened_at_ms;
    message->change_id = entry->change_id;
    message->actor = entry->actor ? entry->actor : "";
    message->n_moves = entry->moves.count;
    message->moves = ARENA_ARRAY(arena, Ls__Move *, entry->moves.count);
    for (size_t i = 0; i < entry->moves.count; i++) {
        const struct move *move = &entry->moves.items[i];
        Ls__Move *each = message->moves[i] = message_new(arena, &ls__move__descriptor);
        each->kind = (Ls__Move__Kind)move->kind;
        each->sku = move->sku;
        each->warehouse = move->warehouse;
        each->quantity = move->quantity;
        each->elsewhere = move->elsewhere;
        each->damaged = move->damaged;
    }
    return message;
}

static bool validate_move(const Ls__Move *move, struct status *status)
{
    return field_validate_range("kind", move->kind, MOVE_SHIP, MOVE_BACK, status) &&
           field_validate_sku("sku", move->sku, status) &&
           field_validate_id("warehouse", move->warehouse, status) &&
           field_validate_optional_id("elsewhere", move->elsewhere, status) &&
           field_validate_range("quantity", move->quantity, 1, LIMIT_SKU_QUANTITY, status) &&
           field_validate_range("damaged", move->damaged, 0, move->quantity, status);
}

bool journal_validate_entry(const Ls__JournalEntry *entry, struct status *status)
{
    for (size_t i = 0; i < entry->n_moves; i++)
        if (!validate_move(entry->moves[i], status))
            return status_prefix(status, "moves[%zu].", i);
    return field_validate_range("number", entry->number, 1, LIMIT_AMOUNT, status) &&
           (!*entry->joined_hold ||
            field_validate_hold("joined_hold", entry->joined_hold, status)) &&
           (entry->rest == LS__VERDICT__VERDICT_UNSPECIFIED || entry->rest == LS__VERDICT__DEDUCT ||
            entry->rest == LS__VERDICT__RELEASE ||
            status_invalid(status, "rest must be DEDUCT or RELEASE")) &&
           field_validate_range("happened_at_ms", entry->happened_at_ms, 0, LIMIT_AMOUNT, status) &&
           field_validate_optional_id("change_id", entry->change_id, status) &&
           field_validate_optional_id("actor", entry->actor, status);
}

static struct journal_entry entry_from_wire(struct arena *arena, const Ls__JournalEntry *message)
{
    struct moves moves = {ARENA_ARRAY(arena, struct move, message->n_moves), message->n_moves};
    for (size_t i = 0; i < moves.count; i++) {
        const Ls__Move *each = message->moves[i];
        moves.items[i] = (struct move){(enum move_kind)each->kind,
                                       each->sku,
                                       each->warehouse,
                                       each->quantity,
                                       each->elsewhere,
                                       each->damaged};
    }
    return (struct journal_entry){
        message->number,         message->joined_hold, moves,         (enum verdict)message->rest,
        message->happened_at_ms, message->change_id,   message->actor};
}

struct resolution resolution_from_wire(struct arena *arena, const Ls__Resolution *message)
{
    enum verdict verdict = (enum verdict)message->verdict;
    size_t count = verdict == VERDICT_REPLAY ? message->n_entries : 1;
    struct journal_entry *entries = ARENA_ARRAY(arena, struct journal_entry, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = verdict == VERDICT_REPLAY ? entry_from_wire(arena, message->entries[i])
                                               : journal_rest(1, verdict, message->shipped_at_ms);
    if (verdict != VERDICT_REPLAY)
        entries->actor = message->actor;
    return (struct resolution){message->order_id,
                               verdict,
                               entries,
                               count,
                               {message->refused_holds, message->n_refused_holds}};
}

Ls__Progress__Hold **pending_holds_to_wire(struct arena *arena, const struct progress *progress)
{
    Ls__Progress__Hold **messages = ARENA_ARRAY(arena, Ls__Progress__Hold *, progress->hold_count);
    for (size_t i = 0; i < progress->hold_count; i++) {
        messages[i] = message_new(arena, &ls__progress__hold__descriptor);
        messages[i]->name = progress->holds[i].name;
        messages[i]->is_due = progress->holds[i].is_due;
    }
    return messages;
}

struct progress progress_from_wire(struct arena *arena, int64_t applied,
                                   Ls__Progress__Hold *const *holds, size_t count)
{
    struct progress progress = {applied, ARENA_ARRAY(arena, struct pending_hold, count), count};
    for (size_t i = 0; i < count; i++)
        progress.holds[i] =
            (struct pending_hold){arena_text(arena, holds[i]->name), holds[i]->is_due};
    return progress;
}
