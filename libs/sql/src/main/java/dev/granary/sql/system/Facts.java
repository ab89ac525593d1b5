package dev.granary.sql.system;

import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.DatabaseLink;
import dev.granary.model.catalog.Dimension;
import dev.granary.model.catalog.Directory;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Space;
import dev.granary.model.catalog.StagedFile;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.catalog.View;
import dev.granary.model.security.BuiltIn;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.SqlType;
import dev.granary.sql.advisor.Advice;
import dev.granary.sql.mview.StoredView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What system views are computed from.
 *
 * @param everything whether objects and sessions that the reader has no privilege on are shown
 * @param sid the session that asks
 * @param context what that session has set for SYS_CONTEXT
 * @param viewTypes the types of a view's columns; empty if it is no longer valid
 * @param transportViolations what the session's last check of a transportable set found
 */
public record Facts(
        Snapshot snapshot,
        Rights reader,
        boolean everything,
        long sid,
        Map<String, String> context,
        Activity activity,
        Function<View, List<SqlType>> viewTypes,
        List<String> transportViolations,
        Summaries summaries) {
    /** What takes binding or queries to find out. */
    public interface Summaries {
        /** Empty if its query is no longer valid. */
        Optional<StoredView> stored(MaterializedView view);

        List<Advice> advice();
    }

    String user() {
        return reader.user();
    }

    boolean shows(ObjectName name) {
        return everything
                || name.schema().equals(user())
                || name.schema().equals(BuiltIn.PUBLIC)
                || Securable.named(snapshot, name).filter(reader::sees).isPresent();
    }

    boolean showsWorkOf(String user) {
        return everything || user.equals(user());
    }

    /** A figure about a table's rows, unless the reader may not read them all. */
    <T> @Nullable T counted(Table table, Supplier<@Nullable T> figure) {
        TableDefinition definition = table.definition();
        boolean reads = reader.may(Securable.of(definition), ObjectPrivilege.SELECT)
                || (everything
                        && !Rights.isProtected(snapshot, definition.name().schema()));
        return reads && reader.isExemptFrom(definition) ? figure.get() : null;
    }

    /** A figure about a table's space, which whoever runs the warehouse needs too. */
    <T> @Nullable T sized(Table table, Supplier<@Nullable T> figure) {
        return reader.has(SystemPrivilege.SELECT_ANY_DICTIONARY) ? figure.get() : counted(table, figure);
    }

    Stream<MaterializedView> materializedViews() {
        return MaterializedView.all(snapshot).filter(view -> shows(view.nameIn(snapshot)));
    }

    Stream<Dimension> dimensions() {
        return Dimension.all(snapshot)
                .filter(dimension -> everything
                        || dimension.name().schema().equals(user())
                        || reader.has(SystemPrivilege.CREATE_ANY_DIMENSION));
    }

    Stream<Activity.SessionState> sessions() {
        return activity.sessions().stream().filter(session -> showsWorkOf(session.user()));
    }

    /** The users' tables, without those that hold staged files. */
    Stream<Table> tables() {
        return snapshot.tables().values().stream()
                .filter(table -> !table.definition().name().schema().equals(StagedFile.SCHEMA)
                        && shows(table.definition().name()));
    }

    <T extends CatalogObject> Stream<T> relations(Class<T> kind) {
        return snapshot.objects(CatalogObject.Namespace.RELATION, kind)
                .filter(object ->
                        shows(object.name()) || (object instanceof Synonym synonym && shows(synonym.target())));
    }

    Stream<DatabaseLink> links() {
        return snapshot.objects(CatalogObject.Namespace.DATABASE_LINK, DatabaseLink.class)
                .filter(link -> showsWorkOf(link.name().schema())
                        || link.name().schema().equals(BuiltIn.PUBLIC));
    }

    Stream<Directory> directories() {
        return snapshot.objects(CatalogObject.Namespace.DIRECTORY, Directory.class)
                .filter(directory -> everything
                        || reader.sees(Securable.ofDirectory(directory.name().name())));
    }

    /** Null for one that has been dropped. */
    @Nullable
    String tablespace(@Nullable Long id) {
        Space.Usage usage = snapshot.space().usage().get(Tablespaces.idOf(id));
        return usage == null ? null : usage.name();
    }
}
