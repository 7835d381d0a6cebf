// What follows from an order's state, quantities and payments.

import { sum } from "./format.js";

/** Whether its open units are locked.
 * @param {{state: string}} order */
export const isLive = ({ state }) => ["UNPAID", "CONFIRMED", "PAID"].includes(state);

/** What the buyer has still to pay, or if it is negative, has paid too much.
 * @param {Order} order */
export const balance = (order) =>
  isLive(order) || order.state === "SHIPPED" ? order.total - order.paid_total : 0;

/** @param {Order} order */
export const takesPayment = (order) => balance(order) > 0 ||
  (!order.payment_id && (isLive(order) || order.state === "SHIPPED"));

/** @param {Order} order */
export const mayShip = (order) =>
  isLive(order) && (order.confirmed_at_ms > 0 || (order.state === "PAID" && balance(order) <= 0));

/** @param {Allocation} part */
export const openUnits = (part) => part.quantity - part.shipped;

/** @param {Order | Reservation} owner */
export const shippedUnits = ({ allocations }) => sum(allocations, (part) => part.shipped);

/** Open units that were not on the shelf when they were locked. They may have arrived since.
 * @param {Order | Reservation} owner */
export const backorderedUnits = ({ state, allocations }) =>
  isLive({ state }) || state === "LOCKED" ? sum(allocations, (part) => part.backordered) : 0;

/** Whether stock has yet to apply one of the order's changes.
 * @param {Order} order @param {Reservation} reservation */
export const isBehind = (order, reservation) => reservation.applied < order.journal_length;
