#pragma once

/* Waking a thread, or sending a message, costs more than most of the work that it is for. So while
 * a thread does many things in a row, a burst, it keeps what it has for others, and hands that over
 * together at the end. Nothing ever waits for more to come.
 *
 *     burst_begin();
 *     for (size_t i = 0; i < count; i++)
 *         ls__order_service__submit(stub, &requests[i], on_reply, &calls[i]);
 *     burst_end();                       (sends them, in as few messages as it can)
 */

#include <glib.h>

/* Bursts may nest, and the outermost counts. A thread must not wait for a closure inside one. */
void burst_begin(void);
void burst_end(void);

/* Takes over the links, which are in the order of their adding. */
typedef void burst_handover(void *target, GQueue links);
/* Outside a burst, this hands over at once. `target` must last until then. */
void burst_add(burst_handover *hand_over, void *target, GList *link);
