package dev.granary.sql.statement;

import dev.granary.model.type.SqlType;
import java.util.List;

/**
 * What a statement takes and gives, as far as can be told without running it.
 *
 * @param names of its columns; empty if it returns no rows
 */
public record Signature(List<SqlType> parameters, List<String> names, List<SqlType> types) {}
