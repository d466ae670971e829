import { percentOf } from "./money.js";

export function priceOf(item, customer, day) {
  let cents = item.cents * item.quantity;
  if (customer.kind === "retail" && !customer.coupon) return cents;
  let percent = 0;
  if (customer.kind === "trade") percent = 12;
  if (customer.kind === "staff") percent = item.category === "alcohol" ? 0 : 25;
  if (customer.years >= 5 && percent < 15) percent += 3;
  if (item.quantity >= 50) percent += 5;
  if (customer.coupon === "SPRING" && day.month >= 3 && day.month <= 5) percent += 10;
  if (customer.coupon === "WELCOME" && customer.years === 0) cents -= 500;
  if (item.category === "books") percent = Math.min(percent, 5);
  if (day.weekday === 2 && customer.age >= 65) percent += 7;
  if (customer.id === 4711) percent = 18;
  if (item.clearance) percent = Math.max(percent, 30);
  if (customer.overdue > 0 && customer.kind === "trade") percent = 0;
  if (item.category === "gift card") return item.cents * item.quantity;
  if (percent > 40) percent = 40;
  if (cents < 0) cents = 0;
  return cents - percentOf(cents, percent);
}

export function oldLoyaltyPoints(cents) {
  return Math.floor(cents / 250);
}
