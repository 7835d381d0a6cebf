/*
 * The protocol of a plain order, for one order id. See README.md.
 *
 * An atomic block is one database transaction or one broker operation: anything may happen between
 * two of them. Each NO_... switch removes one safeguard. The printf lines narrate a counterexample.
 */

mtype = {
  NONE,
  UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED, ABORTED, /* an order */
  LOCKED, DEDUCTED, RELEASED,                         /* a reservation */
  HOLD, DEDUCT, RELEASE,                              /* a verdict */
  ONE, TWO, TWO_WITH_NOTE                             /* a Submit's content */
}

/* Lock sees only the quantity, so it cannot tell TWO from TWO_WITH_NOTE. */
#define quantity(content) (1 + (content != ONE))

/* The order database. */
mtype order = NONE;
mtype order_content = NONE;
bool order_outbox;

/* The stock database. */
mtype reservation = NONE;
byte reserved;
short locked;
bool stock_outbox;

/* The broker. All reminders for one id are alike, so a queue is a bit: "holds at least one". */
bool delay_queue, release_queue;

/* Any number of faults may happen until this turns false, which it does for good. */
bool faulty = true;
#ifdef ONE_SUBMIT /* enough for a short story */
byte submits_left = 1;
#else
byte submits_left = 3;
#endif

/* History, which only the properties read. */
mtype acknowledged = NONE;
mtype closed_as = NONE;
byte releases, deductions;
bool alarm;

#define live (order == UNPAID || order == PAID)

/* ---- The order service ---- */

inline close_order(state) {
  order = state;
  order_outbox = true;
  closed_as = (closed_as == NONE -> state : closed_as)
}

inline answer_from_row() {
  if
#ifdef NO_ROW_COMPARISON
  :: order != ABORTED ->
#else
  :: order != ABORTED && order_content == content ->
#endif
     acknowledged = content;
     printf("Submit %d finds the order %e and answers OK\n", n, order)
  :: else ->
     printf("Submit %d finds the order %e and refuses\n", n, order)
  fi
}

/* Stock.Lock, as Submit calls it. */
inline take_stock() {
  reservation = LOCKED;
  reserved = quantity(content);
  locked = locked + reserved;
#ifdef NO_OUTBOX
  if
  :: delay_queue = true
  :: faulty -> printf("Stock will crash between its commit and its publish\n")
  fi;
#else
  stock_outbox = true;
#endif
  printf("Submit %d locks the stock, quantity %d\n", n, reserved)
}

proctype Submit(byte n) {
  mtype content = NONE;

  atomic {
    /* Submits are interchangeable, so fixing one's content saves states. */
    if
    :: content = TWO
    :: n > 1 -> content = TWO_WITH_NOTE
    :: n > 1 -> content = ONE
    fi;
    if
    :: order == NONE -> printf("Submit %d reads the order id and finds no row\n", n)
    :: order != NONE -> answer_from_row(); goto done
    :: goto done /* never sent, or the order database is down */
    fi
  }

lock:
  atomic {
    if
    :: reservation == NONE -> take_stock()
    :: reservation == NONE -> printf("Submit %d is out of stock\n", n); goto done
    :: reservation == LOCKED && reserved == quantity(content) ->
#ifdef NO_LOCK_IDEMPOTENCY
       take_stock()
#else
       printf("Submit %d finds its stock already locked\n", n)
#endif
    :: reservation == LOCKED && reserved != quantity(content) ->
#ifdef NO_LOCK_CONTENT_CHECK
       printf("Submit %d wants %d, and takes the lock on %d as its own\n", n, quantity(content), reserved)
#else
       printf("Submit %d conflicts with the lock\n", n); goto done
#endif
    :: reservation == DEDUCTED || reservation == RELEASED ->
       printf("Submit %d finds the reservation %e\n", n, reservation); goto reread
#ifdef NO_FINAL_RESERVATION
    :: reservation == DEDUCTED -> take_stock()
#endif
    :: faulty -> printf("Submit %d's Lock is lost\n", n); goto done
    fi;
    if
    :: skip
    :: faulty -> printf("Submit %d loses Lock's reply and resends\n", n); goto lock
    :: faulty -> printf("Submit %d loses Lock's reply and gives up\n", n); goto done
    fi
  }

  /* The hook touches neither database, so its answer and the write that follows are one step. */
  atomic {
    if
    :: order == NONE ->
       order = UNPAID;
       order_content = content;
       printf("Submit %d passes the hook and saves the order as UNPAID\n", n);
       if
       :: acknowledged = content
       :: faulty -> printf("Submit %d never learns that it committed\n", n)
       fi;
       goto done
#ifdef NO_ABORT_GUARD
    :: true ->
#else
    :: order == NONE ->
#endif
       printf("Submit %d is refused by the hook, and writes ABORTED over %e\n", n, order);
       close_order(ABORTED);
       goto done
    :: order != NONE -> printf("Submit %d hears from the hook, but the id now has a row\n", n)
    :: faulty -> printf("Submit %d's hook is silent, or its commit fails\n", n); goto done
    fi
  }

reread:
  atomic {
    if
    :: answer_from_row()
    :: faulty -> printf("Submit %d cannot read the row\n", n)
    fi;
done:
    content = NONE;
    submits_left--
  }
}

/* Nothing here acts on a reply, so a lost one, or a repeated call, adds no behaviour. */
proctype Shop() {
  do
#ifdef NO_ORDER_CAS
  :: atomic { order == UNPAID -> printf("Pay reads UNPAID\n") }
     atomic { printf("Pay writes PAID over %e\n", order); order = PAID }
#else
  :: atomic { order == UNPAID -> order = PAID; printf("Pay makes the order PAID\n") }
#endif
  :: atomic { order == PAID -> close_order(SHIPPED); printf("Ship makes the order SHIPPED\n") }
  :: atomic { live -> close_order(CANCELLED); printf("Cancel makes the order CANCELLED\n") }
  :: atomic { order == NONE -> close_order(ABORTED); printf("Cancel makes the id ABORTED\n") }
  :: !faulty -> break /* so that liveness cannot rely on a Pay or a Cancel */
  od
}

proctype Expiry() {
  do
  :: atomic { order == UNPAID -> close_order(EXPIRED); printf("The order expires\n") }
  od
}

/* ---- Reminders ---- */

/* A lost confirm leaves the entry in the outbox, so the message is published again. */
inline relay(outbox, queue) {
  queue = true;
  if
  :: outbox = false
  :: faulty
  fi
}

proctype OrderRelay() {
  do
  :: atomic {
       order_outbox -> relay(order_outbox, release_queue);
       printf("The order's reminder goes to the release queue\n")
     }
  od
}

proctype StockRelay() {
  do
  :: atomic {
       stock_outbox -> relay(stock_outbox, delay_queue);
       printf("The lock's reminder goes to the delay queue\n")
     }
  od
}

/* There is no clock: the delay may end before or after any other step. */
proctype Delay() {
  do
  :: atomic {
       delay_queue -> relay(delay_queue, release_queue);
       printf("The delay ends, and the reminder moves to the release queue\n")
     }
  od
}

proctype Sweep() {
  do
  :: atomic {
       reservation == LOCKED -> stock_outbox = true;
       printf("The sweep announces the lock again\n")
     }
  od
}

proctype Faults() {
  do
#ifndef BROKER_LOSES_NOTHING
  :: atomic { delay_queue -> delay_queue = false; printf("The delay queue is lost\n") }
  :: atomic { release_queue -> release_queue = false; printf("The release queue is lost\n") }
#endif
  /* Faults are optional, so healing this late rules out no run, and it keeps the cycle search small. */
  :: atomic { submits_left == 0 -> faulty = false; printf("The faults stop\n"); break }
  od
}

/* ---- The release worker ---- */

/* Order.Resolve. */
inline resolve() {
  if
  :: live -> verdict = HOLD
  :: order == SHIPPED -> verdict = DEDUCT
  :: else -> verdict = RELEASE
  fi;
  if
  :: order != NONE -> printf("Worker %d finds the order %e: the verdict is %e\n", n, order, verdict)
#ifdef NO_FENCE
  :: order == NONE -> printf("Worker %d finds no row and writes none: the verdict is RELEASE\n", n)
#else
  :: order == NONE ->
     close_order(ABORTED);
     printf("Worker %d fences the id as ABORTED: the verdict is RELEASE\n", n)
#endif
#ifdef NO_FENCE_CONFIRMATION
  :: order == NONE && faulty -> printf("Worker %d is told RELEASE, but the fence fails to commit\n", n)
#endif
  fi
}

inline end_reservation() {
  locked = locked - reserved;
  if
  :: verdict == DEDUCT -> reservation = DEDUCTED; deductions++
  :: verdict == RELEASE -> reservation = RELEASED; releases++
  fi;
  printf("Worker %d settles: the reservation is %e\n", n, reservation)
}

/* A failed call, a crash and a lost ack all put the reminder back. */
inline requeue() {
  release_queue = true;
  printf("Worker %d fails, and its reminder is requeued\n", n)
}

proctype Worker(byte n) {
  mtype verdict = NONE;

  /* Nobody can tell a reminder in a worker's hand from one in the queue, so this is one step. */
next:
  atomic {
    release_queue ->
    if
    :: release_queue = false
    :: faulty /* a duplicate stays behind */
    fi;
    if
    :: resolve()
    :: faulty -> requeue(); goto done
    fi;
    if
    :: verdict == HOLD -> goto done
    :: verdict != HOLD
    :: faulty -> requeue(); goto done /* it committed, but the reply is lost */
    fi
  }

  /* Stock.Settle. */
  atomic {
    if
    :: reservation == LOCKED ->
#ifdef NO_SETTLE_CAS
       printf("Worker %d reads LOCKED\n", n); goto write
#else
       end_reservation()
#endif
    :: reservation != LOCKED ->
       alarm = alarm || (verdict == DEDUCT) != (reservation == DEDUCTED);
       printf("Worker %d brings %e, finds the reservation %e and moves nothing\n", n, verdict, reservation)
    :: faulty -> requeue(); goto done
    fi;
    if
    :: skip
    :: faulty -> requeue()
    fi;
done:
    verdict = NONE;
    goto next
  }

#ifdef NO_SETTLE_CAS
write:
  atomic { end_reservation(); goto done }
#endif
}

init {
  atomic {
    run Shop();
#ifndef NO_EXPIRY
    run Expiry();
#endif
#ifndef NO_SWEEP
    run Sweep();
#endif
    run OrderRelay(); run StockRelay(); run Delay(); run Faults();
    /* Spin tries the newest process first, so counterexamples start from number 1. */
#ifndef ONE_SUBMIT
    run Submit(3); run Submit(2);
#endif
    run Submit(1);
    run Worker(2); run Worker(1)
  }
}

/* ---- Properties ---- */

#define LIVE_IS_LOCKED      (!live || reservation == LOCKED)
#define RIGHT_QUANTITY      (!live || reserved == quantity(order_content))
#define LOCKED_ONCE         (locked == reserved * (reservation == LOCKED))
#define NEVER_NEGATIVE      (locked >= 0)
#define RELEASED_ONCE       (releases <= 1)
#define DEDUCTED_ONCE       (deductions <= 1)
#define DEDUCTED_IS_SHIPPED (reservation != DEDUCTED || order == SHIPPED)
#define DEDUCTED_IS_FINAL   (deductions == 0 || reservation == DEDUCTED)
#define CLOSED_IS_FINAL     (closed_as == NONE || order == closed_as)
#define NEVER_ALARMS        (!alarm)
#define ACKNOWLEDGED_IS_KEPT \
  (acknowledged == NONE || (order != NONE && order != ABORTED && order_content == acknowledged))

#define SAFE \
  (LIVE_IS_LOCKED && RIGHT_QUANTITY && LOCKED_ONCE && NEVER_NEGATIVE && RELEASED_ONCE && \
   DEDUCTED_ONCE && DEDUCTED_IS_SHIPPED && DEDUCTED_IS_FINAL && CLOSED_IS_FINAL && NEVER_ALARMS && \
   ACKNOWLEDGED_IS_KEPT)

/* Once the faults stop, only a paid order can keep its stock locked for ever. */
#define LOCK_ENDS (faulty || reservation != LOCKED || order == PAID)

/* One search for both safety and liveness costs little more than one for either. */
ltl safe_and_live { [] SAFE && [] <> LOCK_ENDS }

/* The parts, so that each missing safeguard must fail in its own way. */
ltl live_is_locked       { [] LIVE_IS_LOCKED }
ltl right_quantity       { [] RIGHT_QUANTITY }
ltl locked_once          { [] LOCKED_ONCE }
ltl never_negative       { [] NEVER_NEGATIVE }
ltl released_once        { [] RELEASED_ONCE }
ltl deducted_once        { [] DEDUCTED_ONCE }
ltl deducted_is_shipped  { [] DEDUCTED_IS_SHIPPED }
ltl deducted_is_final    { [] DEDUCTED_IS_FINAL }
ltl closed_is_final      { [] CLOSED_IS_FINAL }
ltl never_alarms         { [] NEVER_ALARMS }
ltl acknowledged_is_kept { [] ACKNOWLEDGED_IS_KEPT }
ltl lock_ends            { [] <> LOCK_ENDS }
ltl unpaid_lock_ends     { [] <> (faulty || reservation != LOCKED || order != UNPAID) }
ltl orphan_lock_ends     { [] <> (faulty || reservation != LOCKED || order != NONE) }
ltl shipped_lock_ends    { [] <> (faulty || reservation != LOCKED || order != SHIPPED) }
