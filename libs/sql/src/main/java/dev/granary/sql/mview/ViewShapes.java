package dev.granary.sql.mview;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.sql.bind.StatementBinder;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps each materialized view bound for as long as the names in it keep their meaning. */
public final class ViewShapes {
    private record Entry(
            MaterializedView.Query query,
            long schemaVersion,
            Object rights,
            boolean rewrite,
            boolean onCommit,
            @Nullable ViewShape shape) {}

    private final Cache<Long, Entry> entries =
            CacheBuilder.newBuilder().maximumSize(5000).build();

    /** Empty if its query is no longer valid. */
    public Optional<ViewShape> of(MaterializedView view, Snapshot snapshot, Supplier<StatementBinder> binder) {
        Entry entry = entries.getIfPresent(view.tableId());
        boolean same = entry != null
                && entry.query.equals(view.query())
                && entry.rewrite == view.rewrite()
                && entry.onCommit == view.refresh().onCommit();
        if (entry == null || !same || entry.schemaVersion != snapshot.schemaVersion()) {
            Object rights = Rights.stampOf(snapshot);
            ViewShape known = entry != null && same && entry.rights.equals(rights) ? entry.shape : null;
            entry = new Entry(
                    view.query(),
                    snapshot.schemaVersion(),
                    rights,
                    view.rewrite(),
                    view.refresh().onCommit(),
                    known != null && known.holdsIn(snapshot) ? known : bind(view, binder));
            entries.put(view.tableId(), entry);
        }
        return Optional.ofNullable(entry.shape);
    }

    private static @Nullable ViewShape bind(MaterializedView view, Supplier<StatementBinder> binder) {
        try {
            return binder.get().shapeOf(view);
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.INVALID_VIEW) {
                throw failure;
            }
            return null;
        }
    }
}
