export function showCartoon() {}
