/** What users' code may depend on. */
@NullMarked
package dev.granary.api;

import org.jspecify.annotations.NullMarked;
