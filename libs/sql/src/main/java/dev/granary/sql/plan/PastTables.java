package dev.granary.sql.plan;

import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import java.math.BigDecimal;

/** Finds the tables that a statement reads AS OF an earlier point. */
public interface PastTables {
    /** For plans that have no AS OF. */
    PastTables NONE = (table, point) -> {
        throw new IllegalStateException("This plan cannot read the past");
    };

    /** The SCN that a user's value names. */
    static long scnOf(Datum value, long currentScn) {
        BigDecimal scn = value instanceof Datum.Decimal number ? number.value() : null;
        if (scn == null || scn.signum() < 0 || scn.scale() > 0 || scn.compareTo(BigDecimal.valueOf(currentScn)) > 0) {
            throw new GranaryException(
                    ErrorCode.INVALID_SNAPSHOT,
                    "%s is not an SCN of this warehouse, whose current SCN is %d"
                            .formatted(scn == null ? "NULL" : scn.toPlainString(), currentScn));
        }
        return scn.longValueExact();
    }

    /** The table at an SCN, which is a number, or at a time. */
    Table asOf(TableDefinition table, Datum point);
}
