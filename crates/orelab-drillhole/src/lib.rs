//! Drillhole tables, checks, desurvey and compositing.
