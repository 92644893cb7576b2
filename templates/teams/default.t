t("GOAL", 3, builder, critic)
