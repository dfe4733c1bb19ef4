// Arithmetic on days, which are written YYYY-MM-DD.

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * How many days a day is after the start of 1970.
 * @param {string} day
 */
export function dayNumber(day) {
  return Date.parse(day) / DAY_MS;
}

/**
 * The inverse of `dayNumber`.
 * @param {number} number
 */
export function dayText(number) {
  return new Date(number * DAY_MS).toISOString().slice(0, "YYYY-MM-DD".length);
}

/** @param {string} day */
export function dayAfter(day) {
  return dayText(dayNumber(day) + 1);
}

/**
 * The month of a day, as YYYY-MM.
 * @param {string} day
 */
export function monthOf(day) {
  return day.slice(0, "YYYY-MM".length);
}

/**
 * A year that starts with 0 does not count, because a date field reports 0002, 0020 and 0202 while 2024 is being typed.
 * @param {string} text
 */
export function isDay(text) {
  return /^[1-9]\d{3}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && dayText(dayNumber(text)) === text;
}
