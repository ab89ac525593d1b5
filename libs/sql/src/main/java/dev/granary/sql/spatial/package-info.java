/** The spatial functions, and what their conditions say of where rows can lie. */
@NullMarked
package dev.granary.sql.spatial;

import org.jspecify.annotations.NullMarked;
