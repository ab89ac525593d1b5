/** Calls of table functions in Java. */
@NullMarked
package dev.granary.sql.routine;

import org.jspecify.annotations.NullMarked;
