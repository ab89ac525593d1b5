package dev.granary.coordinator.statement;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.type.SqlType;
import dev.granary.sql.bind.Environment;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Bound queries and inserts, kept under everything that their meaning depends on. It never holds results. */
final class PlanCache {
    private static final int MAX_CACHED_LENGTH = 20_000;
    private static final int MAX_TOTAL_LENGTH = 1_000_000;
    /** What even the shortest statement counts as, since its plan is no smaller for that. */
    private static final int MIN_WEIGHT = 1000;

    private record Key(
            String sql,
            String user,
            boolean trusted,
            long schemaVersion,
            SessionSettings settings,
            List<Optional<SqlType>> parameterTypes) {}

    /** A statement, and its last physical plan for as long as the warehouse stays unchanged. */
    static final class Entry {
        private record Last(WarehouseState state, boolean declaredTypes, PhysicalPlan plan) {}

        final Statement statement;
        final Footprint footprint;
        private volatile @Nullable Last last;

        Entry(Statement statement, Footprint footprint) {
            this.footprint = footprint;
            this.statement = statement;
        }

        @SuppressWarnings("ReferenceEquality") // A state is one object until something changes.
        PhysicalPlan plan(WarehouseState state, boolean declaredTypes, Supplier<PhysicalPlan> planner) {
            Last known = last;
            if (known != null && known.state == state && known.declaredTypes == declaredTypes) {
                return known.plan;
            }
            PhysicalPlan plan = planner.get();
            last = plan.isReusable() ? new Last(state, declaredTypes, plan) : null;
            return plan;
        }
    }

    private final Cache<Key, Entry> entries = Caffeine.newBuilder()
            .maximumWeight(MAX_TOTAL_LENGTH)
            .weigher((Key key, Entry entry) -> Math.max(key.sql.length(), MIN_WEIGHT))
            .expireAfterAccess(Duration.ofMinutes(30))
            // Waking another thread for each statement would cost more than the upkeep does.
            .executor(Runnable::run)
            .build();

    private final AtomicLong latestScn = new AtomicLong();

    Entry get(String sql, Environment environment, Supplier<Entry> binder) {
        forgetBefore(environment.snapshot());
        Key key = new Key(
                sql,
                environment.user(),
                environment.trusted(),
                environment.snapshot().schemaVersion(),
                environment.settings(),
                environment.parameterTypes());
        Entry entry = entries.getIfPresent(key);
        if (entry == null) {
            entry = binder.get();
            if (sql.length() <= MAX_CACHED_LENGTH
                    && entry.statement.isCacheable()
                    && entry.footprint.reusable()
                    && !environment.remote().wasUsed()) {
                entries.put(key, entry);
            }
        }
        return entry;
    }

    /** Otherwise each entry would keep the catalog as it was when it last ran, with a list of the segments that it read. */
    private void forgetBefore(Snapshot snapshot) {
        if (latestScn.getAndAccumulate(snapshot.scn(), Math::max) < snapshot.scn()) {
            entries.asMap().keySet().removeIf(key -> key.schemaVersion < snapshot.schemaVersion());
            entries.asMap().values().forEach(entry -> entry.last = null);
        }
    }
}
