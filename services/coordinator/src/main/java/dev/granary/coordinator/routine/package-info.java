/** Runs the table functions that an administrator has installed. */
@NullMarked
package dev.granary.coordinator.routine;

import org.jspecify.annotations.NullMarked;
