export function showRanking() {}
