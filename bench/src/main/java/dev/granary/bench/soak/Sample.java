package dev.granary.bench.soak;

import java.util.Map;

/**
 * What one process or folder used at one moment.
 *
 * @param passed the fraction of the run that had passed
 * @param pid 0 for a folder that belongs to no process
 */
record Sample(String name, double passed, long pid, Map<Resource, Double> used) {}
