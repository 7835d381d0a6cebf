/*
 * The journal's protocol, for one saved order and one SKU. See README.md.
 *
 * An atomic block is one database transaction: anything may happen between two of them. Each NO_...
 * switch removes one safeguard. The printf lines narrate a counterexample.
 */

/* The size of the search, which -D sets. */
#ifndef AMENDS
#define AMENDS 0 /* copies of the Amend that adds a unit, under way at once; each may be sent again */
#endif
#ifndef PAYS
#define PAYS 0 /* the same, for the Pay with `revive` */
#endif
#ifndef RIVAL_PAYS
#define RIVAL_PAYS 0 /* the same, for a second payment */
#endif
#ifndef CHANGES
#define CHANGES 0 /* part shipments, shrinking Amends and Returns, together */
#endif
#ifndef POSTAGE
#define POSTAGE 0 /* 1: the order was saved with only postage, and a Submit of goods is still about */
#endif
#ifndef ANY_WORKERS
#define ANY_WORKERS 0 /* 1: while faults last, Crowd takes the place of the two workers */
#endif

#define SUBMITTED 2
#define PAGE      2
#define ENTRIES   (CHANGES + 5) /* also postage's RELEASE, an expiry, two joins and the rest */

/* The requests that grow the order. Each names one hold. */
#define AMEND     0
#define PAY       1
#define RIVAL_PAY 2
#define HOLDS     3

mtype = {
  UNPAID, PAID, SHIPPED, CANCELLED, EXPIRED, /* an order; PAID also stands for CONFIRMED */
  HOLD, DEDUCT, RELEASE, REPLAY,             /* a verdict; DEDUCT and RELEASE are entries too */
  SHIP, FREE, BACK,                          /* an entry that moves one unit */
  JOIN_AMEND, JOIN_PAY, JOIN_RIVAL_PAY,      /* an entry that joins a hold */
  PENDING, DUE, ENDED,                       /* a hold */
  Amend, Pay, Rival                          /* a request, in the narration */
}

#define NONE 0
#define name_of(h) (h == AMEND -> Amend : (h == PAY -> Pay : Rival))
#define join_of(h) (h == AMEND -> JOIN_AMEND : (h == PAY -> JOIN_PAY : JOIN_RIVAL_PAY))
#define hold_of(e) (e == JOIN_AMEND -> AMEND : (e == JOIN_PAY -> PAY : RIVAL_PAY))

/* A set of holds is a mask. */
#define only(h)     (1 << (h))
#define has(set, h) ((set & only(h)) != 0)
#define PAYMENTS    (only(PAY) | only(RIVAL_PAY))

/* The order database. */
mtype order = UNPAID;
byte open = (POSTAGE -> 0 : SUBMITTED);
byte shipped, returned;
byte expired_units;            /* the lines of an EXPIRED order */
byte accepted, taken, refused; /* sets: changes made, holds joined, and recorded refusals */
bool has_journal;
mtype journal[ENTRIES];
byte length, confirmed; /* the entries after `confirmed` are owed */

/* The stock database. */
bool has_reservation = !POSTAGE;
byte held = (POSTAGE -> 0 : SUBMITTED); /* without the pending holds */
mtype hold[HOLDS];
byte hold_units[HOLDS];
byte applied;
byte gone; /* how far `on_hand` has fallen */

/* Any number of faults may happen until this turns false, which it does for good. */
bool faulty = true;
bool reminder;
byte changes_left = CHANGES;
byte requests_under_way;

/* History, which only the properties read. */
byte refunded; /* the set of payments whose caller was told to refund */
bool amend_predates_expiry, hindered, alarm;
bool checking; /* worker 1 is in its loop */

/* Scratch, which is dead between two transactions. */
hidden byte i, hopeless;

#define live          (order == UNPAID || order == PAID)
#define is_pending(h) (hold[h] == PENDING || hold[h] == DUE)
#define holds_in(state) \
  ((hold[AMEND] == state) << AMEND | (hold[PAY] == state) << PAY | (hold[RIVAL_PAY] == state) << RIVAL_PAY)
#define pending_units (hold_units[AMEND] + hold_units[PAY] + hold_units[RIVAL_PAY])

/* ---- Reminders ---- */

/*
 * lockstock.pml has the outboxes and queues. Here they are one bit, and the worst is assumed: while
 * faults last a check may start at any moment, and no reminder of that time outlives them.
 */
#ifdef BROKER_LOSES_NOTHING
#define remind() reminder = true
#else
#define remind() reminder = !faulty
#endif

/* A hold's delay may end before or after any other step. */
inline delay_ends(h) {
  hold[h] = DUE;
#ifndef NO_HOLD_CHECK
  remind();
#endif
  printf("The %e's hold is due\n", name_of(h))
}

proctype Delay() {
  do
  :: d_step { hold[AMEND] == PENDING -> delay_ends(AMEND) }
  :: d_step { hold[PAY] == PENDING -> delay_ends(PAY) }
  :: d_step { hold[RIVAL_PAY] == PENDING -> delay_ends(RIVAL_PAY) }
  od
}

#if defined(NO_SWEEP)
#define is_swept false
#elif defined(NO_HOLD_CHECK)
#define is_swept (held > 0)
#else
#define is_swept (held + pending_units > 0)
#endif

#ifdef NO_OWED_ENTRIES
#define is_owed false
#else
#define is_owed (confirmed < length)
#endif

/* Stock's sweep, and the order service's reminder of owed entries. Both send the same message. */
proctype Timers() {
  do
  :: d_step {
       !faulty && !reminder && (is_swept || is_owed) -> remind();
       printf("The sweep or an owed entry sends a reminder\n")
     }
  od
}

/* ---- The order's rules ---- */

/* A plain order's verdict. One of postage has not taken whatever a Submit locked under its id. */
#define verdict_of_state (live -> HOLD : (order == SHIPPED -> DEDUCT : RELEASE))
#define plain_verdict    (POSTAGE -> RELEASE : verdict_of_state)

/* The set of holds that the order's state allows it to take. */
#define takeable (live -> only(AMEND) : (order == EXPIRED -> PAYMENTS : 0))

inline append(kind) {
  journal[length] = kind;
  length++;
  remind()
}

inline open_journal() {
  if
  :: !has_journal && plain_verdict != HOLD -> journal[0] = plain_verdict; length = 1
  :: else
  fi;
  has_journal = true
}

/* A plain order stores no entry: its state is its verdict. */
inline close_order(state, rest) {
  if
  :: has_journal && open > 0 -> append(rest)
  :: else -> remind()
  fi;
  order = state;
  open = 0
}

/* An order with nothing open is SHIPPED, unless all it has is postage. */
inline take_one_unit(kind) {
  changes_left--;
  open_journal();
  append(kind);
  open--;
  order = (open == 0 && shipped > 0 -> SHIPPED : order)
}

/* Each of these is one transaction, and nothing acts on its reply, so a repeat adds no behaviour. */
proctype Shop() {
  do
  :: d_step { faulty && order == UNPAID -> order = PAID; printf("Pay makes the order PAID\n") }
  :: d_step {
       faulty && order == UNPAID ->
       expired_units = open;
       amend_predates_expiry = is_pending(AMEND);
       close_order(EXPIRED, RELEASE);
       printf("The order expires\n")
     }
  :: d_step {
       /* An EXPIRED order that revives no more behaves as a CANCELLED one. */
       faulty && (live || order == EXPIRED) && shipped == 0 ->
       expired_units = 0;
       close_order(CANCELLED, RELEASE);
       printf("Cancel makes the order void\n")
     }
  :: d_step {
       faulty && order == PAID ->
       shipped = shipped + open;
       close_order(SHIPPED, DEDUCT);
       printf("Ship sends all the rest\n")
     }
  :: d_step {
       faulty && changes_left > 0 && order == PAID && open > 0 ->
       shipped++;
       take_one_unit(SHIP);
       printf("Ship sends one unit\n")
     }
  :: d_step {
       faulty && changes_left > 0 && live && open > 0 && (open > 1 || shipped > 0 || POSTAGE) ->
       take_one_unit(FREE);
       printf("Amend removes one unit\n")
     }
  :: d_step {
       faulty && changes_left > 0 && returned < shipped ->
       changes_left--;
       returned++;
       open_journal();
       append(BACK);
       printf("Return takes one unit back\n")
     }
  /* Faults are optional, so healing this late rules out no run, and it keeps the cycle search small. */
  :: d_step {
       faulty && requests_under_way == 0 ->
       faulty = false;
       changes_left = 0;
       accepted = 0; refunded = 0; amend_predates_expiry = false; /* dead from here on */
       printf("The faults stop, and so does the shop\n")
     }
  od
}

/* ---- Stock's rules ---- */

inline end_hold(h) {
#ifdef NO_ENDED_HOLDS
  hold[h] = NONE;
#else
  hold[h] = ENDED;
#endif
  hold_units[h] = 0;
  amend_predates_expiry = amend_predates_expiry && h != AMEND
}

inline apply(kind) {
  printf("Stock applies %e\n", kind);
  if
  :: kind == RELEASE -> held = 0
  :: kind == DEDUCT && held > 0 -> gone = gone + held; held = 0
  :: kind == SHIP && held > 0 -> gone++; held--
  :: kind == FREE && held > 0 -> held--
  :: kind == BACK && gone > 0 -> gone--
  :: kind == join_of(hold_of(kind)) && is_pending(hold_of(kind)) ->
     held = held + hold_units[hold_of(kind)];
     end_hold(hold_of(kind))
  :: else -> alarm = true; printf("Stock is contradicted\n")
  fi
}

/* The Submit of goods that lost its id to the order of postage. Its Lock may come at any time. */
proctype SlowSubmit() {
  d_step {
#ifdef NO_FIRST_LOCK_ONLY
    faulty && held == 0 ->
#else
    faulty && !has_reservation ->
#endif
    has_reservation = true;
    held = SUBMITTED;
    remind();
    printf("Submit locks goods that the order does not have\n")
  }
}

/* ---- The check: Resolve, Settle, Resolve with Progress, and so on ---- */

/* What a check carries from one call to the next, and so what may be stale. */
typedef Check {
  mtype verdict;     /* NONE once the check is over */
  byte after, last;  /* a Resolution's entries; in a Progress, `after` is `applied` */
  byte holds, due    /* a Resolution's refused holds; a Progress's pending and due ones */
}

inline forget(c) {
  c.verdict = NONE; c.after = 0; c.last = 0; c.holds = 0; c.due = 0
}

inline give_page(c) {
  c.last = (length < c.after + PAGE -> length : c.after + PAGE)
}

inline resolve(c) {
  if
  :: has_journal -> c.verdict = REPLAY; c.after = confirmed; give_page(c)
  :: else -> c.verdict = (plain_verdict == HOLD -> NONE : plain_verdict)
  fi
}

/* Confirms entries, and is the fence for each pending hold that the order has not taken. */
inline resolve_with_progress(c) {
  confirmed = (c.after > confirmed -> c.after : confirmed);
  give_page(c);
  hopeless = c.holds & ~taken & (refused | c.due | ~takeable);
#ifndef NO_HOLD_FENCE
  refused = refused | hopeless;
#endif
  refunded = refunded | (hopeless & PAYMENTS & ~accepted); /* as soon as the caller asks again */
  c.holds = hopeless;
  c.due = 0;
  printf("Resolve hears that stock has applied %d of %d entries\n", c.after, length);
  for (i : 0 .. HOLDS - 1) {
    if
    :: has(hopeless, i) -> printf("Resolve refuses the %e's hold\n", name_of(i))
    :: else
    fi
  }
  if
  :: c.last == c.after && c.holds == 0 -> forget(c)
  :: else
  fi
}

/* DEDUCT and RELEASE are entry 1. */
inline settle_verdict(c) {
  if
#ifdef NO_VERDICT_NUMBER
  :: held > 0 ->
#else
  :: has_reservation && applied == 0 ->
#endif
     apply(c.verdict);
     applied = (applied == 0 -> 1 : applied)
  :: else
  fi;
  forget(c)
}

/* Leaves stock's Progress in the check. */
inline settle_entries(c) {
#ifndef NO_EMPTY_RESERVATION
  has_reservation = has_reservation || c.last > c.after;
#endif
#ifdef NO_NUMBER_APPLIED
  i = c.after;
#else
  i = applied;
#endif
  do
  :: has_reservation && c.after <= i && i < c.last ->
     apply(journal[i]);
     if
     :: alarm -> break
     :: else
     fi;
#ifndef NO_NUMBER_APPLIED
     journal[i] = NONE; /* never read again, and clearing it saves states */
#endif
     i++;
     applied = i
  :: else -> break
  od;
  for (i : 0 .. HOLDS - 1) {
    if
    :: has(c.holds, i) && is_pending(i) -> end_hold(i); printf("Stock frees the %e's hold\n", name_of(i))
    :: else
    fi
  }
  c.after = applied;
  c.last = 0;
  c.due = holds_in(DUE);
  c.holds = holds_in(PENDING) | c.due
}

inline settle(c) {
  if
  :: c.verdict == REPLAY -> settle_entries(c)
  :: else -> settle_verdict(c)
  fi
}

/* A failed call, a crash and a lost ack all put the reminder back. */
inline requeue() {
  forget(check);
  remind();
  printf("Worker %d fails, and its reminder is requeued\n", n)
}

proctype Worker(byte n) {
  Check check;

next:
  atomic {
    if
    :: reminder -> reminder = false
    :: faulty && !ANY_WORKERS /* a duplicate, or one of the reminders that are not counted */
    fi;
    d_step { resolve(check) }
    if
    :: check.verdict == NONE -> printf("Worker %d is told HOLD\n", n); goto next
    :: check.verdict != NONE ->
       printf("Worker %d is told %e, with %d entries\n", n, check.verdict, check.last - check.after)
#ifdef NO_REPLAY_VERDICT
    :: faulty && check.verdict == REPLAY && !live ->
       forget(check);
       check.verdict = verdict_of_state;
       printf("Worker %d is of 0.2.0, and sees only the verdict %e\n", n, check.verdict)
#else
    :: faulty && check.verdict == REPLAY ->
       printf("Worker %d is of 0.2.0, and does not know REPLAY\n", n); requeue(); goto next
#endif
    fi;
    checking = checking || n == 1
  }

settling:
  atomic {
    if
    :: d_step { printf("Worker %d settles\n", n); settle(check); skip }
    :: faulty -> requeue()
    fi;
    if
    :: check.verdict == NONE -> goto done
    :: else
    fi
  }

  atomic {
    if
    :: d_step { resolve_with_progress(check); skip }
    :: faulty -> requeue()
    fi;
    if
    :: check.verdict != NONE -> goto settling
    :: else
    fi;
done:
    checking = checking && n != 1;
    goto next
  }
}

/*
 * Any number of workers, with answers of any age. The journal, `applied` and the refusals only grow,
 * so whatever a stale answer can do is a series of these steps. They carry nothing from one to the
 * next, which makes room for a larger search.
 */
inline judge_stale_hold(h) {
  check.holds = only(h);
  check.due = (hold[h] == PENDING -> 0 : only(h));
  resolve_with_progress(check);
  forget(check)
}

inline free_refused_hold(h) {
  check.holds = only(h);
  settle_entries(check);
  forget(check)
}

proctype Crowd() {
  Check check;

  do
  :: d_step { faulty && !has_journal && plain_verdict != HOLD -> resolve(check); settle_verdict(check) }
  :: d_step {
       faulty && applied < length ->
       check.after = applied; check.last = applied + 1; settle_entries(check); forget(check)
     }
  :: d_step {
       faulty && has_journal && confirmed < applied ->
       check.after = confirmed + 1; resolve_with_progress(check); forget(check)
     }
  :: d_step { faulty && hold[AMEND] != NONE -> judge_stale_hold(AMEND) }
  :: d_step { faulty && hold[PAY] != NONE -> judge_stale_hold(PAY) }
  :: d_step { faulty && hold[RIVAL_PAY] != NONE -> judge_stale_hold(RIVAL_PAY) }
  :: d_step { faulty && has(refused, AMEND) -> free_refused_hold(AMEND) }
  :: d_step { faulty && has(refused, PAY) -> free_refused_hold(PAY) }
  :: d_step { faulty && has(refused, RIVAL_PAY) -> free_refused_hold(RIVAL_PAY) }
  od
}

/* ---- Growth: an Amend that adds, or a Pay that revives ---- */

#define is_decided (has(accepted, h) || has(refused, h))

inline answer_refused() {
  refunded = refunded | (only(h) & PAYMENTS);
  printf("%e %d is refused\n", name_of(h), copy)
}

/* The change's own record counts before a refusal, which may be only that of its unused hold. */
inline refuse_unless_accepted() {
  if
#ifndef NO_ACCEPTANCE_FIRST
  :: has(accepted, h) -> printf("%e %d finds its change made, and answers OK\n", name_of(h), copy)
#endif
  :: else ->
#ifdef NO_RECORDED_REFUSAL
     refused = refused | (only(h) & ~PAYMENTS);
#else
     refused = refused | only(h);
#endif
     answer_refused()
  fi
}

inline commit() {
  open_journal();
  accepted = accepted | only(h);
  if
  :: units > 0 -> taken = taken | only(h); append(join_of(h))
  :: else
  fi;
  open = open + units;
  if
  :: h != AMEND -> order = PAID; expired_units = 0
  :: else
  fi;
  printf("%e %d commits\n", name_of(h), copy)
}

proctype Grow(byte h; byte copy) {
  Check check;
  byte units;

  /* Decide against the row. A repeat that is answered from it changes nothing, so it is left out. */
next:
  atomic {
    faulty && !is_decided &&
    (h == AMEND -> live : order == EXPIRED || (accepted & PAYMENTS) != 0) ->
    requests_under_way++;
    if
    :: has(takeable, h) ->
       units = (h == AMEND -> 1 : expired_units);
#ifndef NO_EARLY_OPENING
       open_journal();
#endif
       printf("%e %d reads the order, and needs %d more\n", name_of(h), copy, units)
    :: !has(takeable, h) -> refuse_unless_accepted(); goto done
    :: !has(takeable, h) && order != CANCELLED ->
       accepted = accepted | only(h);
       printf("%e %d finds the order owing, and pays with no hold\n", name_of(h), copy);
       goto done
    fi;
    if
    :: units == 0 -> goto hook
#ifndef NO_OWN_REPLAY
    :: units > 0 && h != AMEND
#endif
    :: else -> goto lock
    fi
  }

  /* A revival runs a whole check itself. */
  atomic {
    if
    :: d_step { resolve(check); skip }
    :: goto dies
    fi
  }

settling:
  atomic {
    if
    :: d_step { printf("%e %d settles\n", name_of(h), copy); settle(check); skip }
    :: goto dies
    fi;
    if
    :: check.verdict == NONE -> goto lock
#ifdef NO_WHOLE_REPLAY
    :: check.verdict != NONE && applied == length -> forget(check); goto lock
#endif
    :: else
    fi
  }

  atomic {
    if
    :: d_step { resolve_with_progress(check); skip }
    :: goto dies
    fi;
    if
    :: check.verdict != NONE -> goto settling
    :: else -> goto lock
    fi
  }

lock:
  atomic {
    hindered = hindered || (h != AMEND && order == EXPIRED && (held > 0 || amend_predates_expiry));
    if
    :: hold[h] == NONE ->
       has_reservation = true;
       hold[h] = PENDING;
       hold_units[h] = units;
       printf("%e %d locks its hold\n", name_of(h), copy)
    :: hold[h] == NONE && h == AMEND -> printf("%e %d is out of stock\n", name_of(h), copy); goto done
    :: hold[h] == NONE && h != AMEND -> printf("%e %d is out of stock\n", name_of(h), copy); goto refuse
    :: is_pending(h) -> alarm = alarm || hold_units[h] != units
    :: hold[h] == ENDED -> printf("%e %d finds its hold ended\n", name_of(h), copy); goto refuse
    :: goto dies
    fi;
    if
    :: goto hook
    :: printf("%e %d loses Lock's reply and resends\n", name_of(h), copy); goto lock
    fi
  }

  /* The hook touches neither database, so its last answer and the write that follows are one step. */
hook:
  atomic {
    if
    :: !is_decided && has(takeable, h) -> commit(); goto done
    :: goto refusal /* by the hook, the order's state or an earlier record */
    :: goto dies
    fi
  }

refuse:
  atomic {
    if
    :: skip
    :: goto dies
    fi;
refusal:
    open_journal();
    refuse_unless_accepted();
    remind();
    goto done;
dies:
    printf("%e %d dies\n", name_of(h), copy);
done:
    forget(check);
    units = 0;
    requests_under_way--;
    goto next
  }
}

inline send(h, copies) {
  i = 0;
  do
  :: i < copies -> i++; run Grow(h, i)
  :: else -> break
  od
}

init {
  atomic {
    run Shop(); run Delay(); run Timers();
#if POSTAGE
    run SlowSubmit();
#endif
#if ANY_WORKERS
    run Crowd();
#else
    run Worker(2);
#endif
    run Worker(1);
    send(AMEND, AMENDS); send(PAY, PAYS); send(RIVAL_PAY, RIVAL_PAYS)
  }
}

/* ---- Properties ---- */

#define taken_units(h) (has(taken, h) * hold_units[h])
#define entries        (length + (!has_journal && (POSTAGE || !live)))
#define is_exact       (held == open && gone == shipped - returned)

/* However far stock lags, it offers no unit that the order has open or that is with the customer. */
#define NEVER_OVERSOLD \
  (held + taken_units(AMEND) + taken_units(PAY) + taken_units(RIVAL_PAY) + gone >= open + shipped - returned)
#define DEDUCTED_IS_SHIPPED (gone <= shipped)
#define CAUGHT_UP_IS_EXACT  (applied != entries || is_exact)
#define REFUND_IS_FINAL     ((refunded & accepted) == 0)
#define REVIVAL_UNHINDERED  (!hindered)
#define NEVER_CONTRADICTED \
  (!alarm && confirmed <= applied && applied <= entries && (taken & refused) == 0)
#define SAFE \
  (NEVER_OVERSOLD && DEDUCTED_IS_SHIPPED && CAUGHT_UP_IS_EXACT && NEVER_CONTRADICTED && \
   REFUND_IS_FINAL && REVIVAL_UNHINDERED)

#define NO_HOLD_PENDS (pending_units == 0)
#define NOTHING_OWED  (confirmed == length)

/* One search for both safety and liveness costs little more than one for either. */
ltl safe_and_live {
  [] SAFE && [] <> (faulty || (NO_HOLD_PENDS && is_exact && NOTHING_OWED && !checking))
}

/* Opening a journal sends no reminder, so with no timers its first entry may stay owed. */
ltl stock_catches_up { [] SAFE && [] <> (faulty || (NO_HOLD_PENDS && is_exact)) }

/* The parts, so that each missing safeguard must fail in its own way. */
ltl never_oversold      { [] NEVER_OVERSOLD }
ltl deducted_is_shipped { [] DEDUCTED_IS_SHIPPED }
ltl caught_up_is_exact  { [] CAUGHT_UP_IS_EXACT }
ltl never_contradicted  { [] NEVER_CONTRADICTED }
ltl refund_is_final     { [] REFUND_IS_FINAL }
ltl revival_unhindered  { [] REVIVAL_UNHINDERED }
ltl hold_ends           { [] <> (faulty || NO_HOLD_PENDS) }
ltl return_arrives      { [] <> (faulty || gone <= shipped - returned) }
ltl check_ends          { [] <> (faulty || !checking) }
