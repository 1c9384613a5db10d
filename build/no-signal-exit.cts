// Stands in for signal-exit in proper-lockfile, which would cost every hook milliseconds of loading and signal set-up.
// Rungs releases each lock itself, and one left by a killed process goes stale.
module.exports = () => {};
