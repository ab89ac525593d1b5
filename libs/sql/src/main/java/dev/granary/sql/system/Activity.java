package dev.granary.sql.system;

import dev.granary.model.guard.GuardStatus;
import dev.granary.model.placement.CellWork;
import dev.granary.model.placement.StorageReport;
import dev.granary.model.workload.Load;
import dev.granary.sql.session.Resumable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a coordinator and the cells are doing, and have done since they started. */
public interface Activity {
    /**
     * A session as it is now.
     *
     * @param since when it last became active or idle
     * @param resumable null unless the session has enabled that
     */
    record SessionState(
            long sid,
            String user,
            Instant logon,
            boolean active,
            Instant since,
            @Nullable SqlTotals sql,
            @Nullable String previousSqlId,
            Map<Statistic, Long> statistics,
            @Nullable Resumable resumable,
            @Nullable Suspension suspension,
            long serial,
            Load.@Nullable Standing standing) {}

    /** A wait for space, which is over once it has a time of resumption. */
    record Suspension(Instant suspended, @Nullable Instant resumed, int errorNumber, String error) {}

    /** One statement's text, without any password, and the sums over its executions. */
    record SqlTotals(
            String id,
            String text,
            String user,
            Instant firstLoad,
            Instant lastActive,
            long executing,
            long executions,
            long failures,
            long rows,
            long micros,
            long bytesEligible,
            long bytesSkipped,
            long bytesReturned) {}

    /** The work is null for a cell that did not answer. */
    record CellState(StorageReport.Cell storage, @Nullable CellWork work) {}

    long total(Statistic statistic);

    List<SessionState> sessions();

    List<SqlTotals> statements();

    List<CellState> cells();

    GuardStatus guard();

    /** Of every coordinator that answers. */
    List<Load> loads();

    /** What each consumer group has used of the cells. */
    Map<String, Long> cellCpuNanos();
}
