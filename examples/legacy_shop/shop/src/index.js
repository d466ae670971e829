export { invoiceFor } from "./invoice.js";
export { monthlyReport } from "./reports.js";
export { deliveryDays } from "./shipping.js";
export { reserve, runningLow } from "./stock.js";
