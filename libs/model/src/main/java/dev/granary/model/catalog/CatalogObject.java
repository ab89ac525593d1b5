package dev.granary.model.catalog;

/** Something with a name and a definition but no rows. Its class's simple name is part of the stored format. */
public sealed interface CatalogObject
        permits Account,
                ApplicationContext,
                Cube,
                DatabaseLink,
                DeclaredFunction,
                Dimension,
                Directory,
                ExternalTable,
                Grantee,
                KeyRing,
                MaterializedView,
                MiningModel,
                ObjectGrants,
                Pipe,
                ResourceRules,
                Sequence,
                StagedFile,
                Synonym,
                TablePolicies,
                TableStatistics,
                Tablespace,
                Topic,
                View,
                ViewBuild {
    /** Names must differ only within one of these. Tables are in {@link #RELATION}. */
    enum Namespace {
        RELATION,
        STATISTICS,
        TABLESPACE,
        DIRECTORY,
        STAGED_FILE,
        DATABASE_LINK,
        MATERIALIZED_VIEW,
        VIEW_BUILD,
        DIMENSION,
        CUBE,
        KEYS,
        ACCOUNT,
        GRANTEE,
        GRANTS,
        POLICIES,
        RESOURCE_RULES,
        TOPIC,
        PIPE,
        CONTEXT
    }

    Namespace namespace();

    /** The schema is empty for what belongs to the whole warehouse. */
    ObjectName name();
}
